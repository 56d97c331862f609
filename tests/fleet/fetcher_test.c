/* A fetcher against matchers that answer well, badly, late or never. */
#include "expect.h"

#define NO_ROOM "{\"error\":\"no_room\",\"message\":\"all full\"}"

static struct {
    test_desk first, second;
    sj_fleet_fetcher *fetcher;
    uint64_t now, request_timeout;
    uint8_t minted[SJ_TOKEN_SIZE], token[SJ_TOKEN_SIZE];
    char grant[SJ_TOKEN_TEXT_SIZE + 32];
    sj_error error;
} t;

static int set_up(void **state)
{
    (void)state;
    memset(&t, 0, sizeof t);
    desk_reserve(&t.first);
    desk_reserve(&t.second);
    desk_open(&t.first);
    desk_open(&t.second);
    for (size_t i = 0; i < SJ_TOKEN_SIZE; i++)
        t.minted[i] = (uint8_t)(i * 7);
    snprintf(t.grant, sizeof t.grant, "{\"token\":\"%s\",\"new\":1}",
             sj_token_encode(t.minted, (char[SJ_TOKEN_TEXT_SIZE]){0}));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    sj_fleet_fetcher_destroy(t.fetcher);
    desk_close(&t.first);
    desk_close(&t.second);
    return !sj_fleet_wait_for_threads(30 * SJ_SECOND);
}

static sj_result create(sj_fleet_matchers matchers)
{
    sj_fleet_fetcher_destroy(t.fetcher);
    matchers.size = sizeof matchers;
    matchers.request_timeout_ns = t.request_timeout;
    return sj_fleet_fetcher_create(&matchers, &t.fetcher, &t.error);
}

static sj_result start(sj_fleet_request request)
{
    request.size = sizeof request;
    return sj_fleet_fetcher_start(t.fetcher, &request, t.now, &t.error);
}

static void begin(uint32_t url_count, sj_fleet_request request)
{
    const char *urls[] = {t.first.url, t.second.url};
    assert_ok(create((sj_fleet_matchers){.url_count = url_count, .urls = urls}));
    assert_ok(start(request));
}

static sj_fleet_outcome poll_once(void)
{
    return sj_fleet_fetcher_poll(t.fetcher, t.now, t.token, &t.error);
}

static sj_fleet_outcome outcome(void)
{
    sj_fleet_outcome got;
    AWAIT(got = poll_once(), got != SJ_FLEET_PENDING);
    return got;
}

static void take(test_desk *desk)
{
    AWAIT(assert_int_equal(poll_once(), SJ_FLEET_PENDING), desk_take(desk, 0));
}

static void answer(test_desk *desk, int status, const char *headers, const char *body)
{
    take(desk);
    desk_answer(desk, status, headers, body);
}

static void assert_granted_by(test_desk *desk)
{
    answer(desk, 200, "", t.grant);
    assert_int_equal(outcome(), SJ_FLEET_TOKEN);
    assert_memory_equal(t.token, t.minted, SJ_TOKEN_SIZE);
    assert_int_equal(poll_once(), SJ_FLEET_IDLE);
}

/*
 * Runs the clock until the next request, and gives how long that took; or 0 if it has ended. A slow
 * machine can only make that longer, provided that no request times out.
 */
static uint64_t pause_before_next(test_desk *desk, sj_fleet_outcome *ending)
{
    uint64_t began = t.now;
    while ((*ending = poll_once()) == SJ_FLEET_PENDING) {
        if (desk_take(desk, 1)) return t.now - began;
        t.now += 20 * MS;
    }
    return 0;
}

static void each_kind_of_caller_sends_its_own_fields(void **state)
{
    (void)state;
    begin(1, (sj_fleet_request){.jwt = "a.b.c", .pool = "eu/duel"});
    assert_result(start((sj_fleet_request){0}), SJ_ERR_STATE);
    assert_granted_by(&t.first);
    assert_string_equal(t.first.line, "POST /v1/tokens");
    assert_holds(t.first.head, "\r\nAuthorization: Bearer a.b.c\r\n");
    assert_string_equal(t.first.body, "{\"pool\":\"eu/duel\"}");

    assert_ok(start((sj_fleet_request){.api_key = "k", .user_data = "hi", .user_data_size = 2}));
    assert_granted_by(&t.first);
    assert_holds(t.first.head, "\r\nX-API-Key: k\r\n");
    assert_null(strstr(t.first.head, "Bearer"));
    assert_string_equal(t.first.body,
                        "{\"pool\":\"default\",\"client_id\":\"0\",\"user_data\":\"aGk=\"}");

    char pool[64] = "";
    memset(pool, 'p', 63);
    assert_ok(start((sj_fleet_request){
        .client_id = UINT64_MAX, .pool = pool, .user_data = t.minted, .user_data_size = 256}));
    assert_granted_by(&t.first);
    assert_holds(t.first.body, "\"18446744073709551615\"");
    assert_holds(t.first.body, "==\"}");
}

static void an_answer_that_would_not_change_ends_it_with_the_cause(void **state)
{
    static const struct {
        int status;
        sj_fleet_outcome want;
        const char *body, *cause;
    } rows[] = {
        {401, SJ_FLEET_UNAUTHORIZED, "{\"message\":\"it expired\"}", "it expired (HTTP 401)"},
        {400, SJ_FLEET_REFUSED, "{\"message\":\"a\\nb\\u001b[0m\"}", "a?b?[0m (HTTP 400)"},
        {404, SJ_FLEET_BAD_REPLY, "<html>", "unexpected reply (HTTP 404)"},
        {200, SJ_FLEET_BAD_REPLY, "", "no token"},
        {200, SJ_FLEET_BAD_REPLY, "{\"token\":", "no token"},
        {200, SJ_FLEET_BAD_REPLY, "[1]", "no token"},
        {200, SJ_FLEET_BAD_REPLY, "{\"token\":7}", "no token"},
        {200, SJ_FLEET_BAD_REPLY, "{\"token\":\"AAAA\"}", "no token"},
        {307, SJ_FLEET_BAD_REPLY, "", "redirects are not followed"},
    };
    (void)state;
    char location[64];
    snprintf(location, sizeof location, "Location: %s/\r\n", t.second.url);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        begin(1, (sj_fleet_request){0});
        answer(&t.first, rows[i].status, location, rows[i].body);
        assert_int_equal(outcome(), rows[i].want);
        assert_holds(t.error.message, rows[i].cause);
        assert_holds(t.error.message, t.first.url);
    }
    assert_false(desk_take(&t.second, QUIET_MS));
}

static void an_endless_head_or_body_is_cut_off(void **state)
{
    static const char *const starts[] = {"HTTP/1.1 200 X\r\n", "HTTP/1.1 200 X\r\n\r\n"};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        begin(1, (sj_fleet_request){0});
        take(&t.first);
        desk_write(&t.first, starts[i]);
        for (int n = 0; n < 2000; n++)
            desk_write(&t.first, "Padding: 0123456789\r\n");
        assert_int_equal(outcome(), SJ_FLEET_BAD_REPLY);
        assert_holds(t.error.message, "too large");
    }
}

static void a_reply_may_have_32_kib_with_its_head_and_not_a_byte_more(void **state)
{
    static char reply[32 * 1024 + 2];
    (void)state;
    for (size_t extra = 0; extra < 2; extra++) {
        size_t used = (size_t)snprintf(reply, sizeof reply, "HTTP/1.1 200 X\r\n\r\n%s", t.grant);
        memset(reply + used, ' ', 32 * 1024 + extra - used);
        begin(1, (sj_fleet_request){0});
        take(&t.first);
        desk_write(&t.first, reply);
        desk_hang_up(&t.first);
        assert_int_equal(outcome(), extra ? SJ_FLEET_BAD_REPLY : SJ_FLEET_TOKEN);
    }
    assert_holds(t.error.message, "too large");
}

static void the_eighth_matcher_is_reached_and_a_ninth_is_refused(void **state)
{
    const char *urls[9];
    (void)state;
    for (size_t i = 0; i < COUNT_OF(urls); i++)
        urls[i] = i == 7 ? t.second.url : t.first.url;
    assert_result(create((sj_fleet_matchers){.url_count = 9, .urls = urls}), SJ_ERR_CONFIG);
    assert_holds(t.error.message, "urls: there must be 1 to 8");
    assert_ok(create((sj_fleet_matchers){.url_count = 8, .urls = urls}));
    assert_ok(start((sj_fleet_request){0}));
    for (int i = 0; i < 7; i++)
        answer(&t.first, 404, "", "");
    assert_granted_by(&t.second);
}

static void a_matcher_that_fails_is_passed_over_at_once_and_for_good(void **state)
{
    static const char *const replies[] = {"", "not HTTP\r\n", "HTTP/1.1 502 X\r\n\r\n",
                                          "HTTP/1.1 404 X\r\n\r\n",
                                          "HTTP/1.1 200 X\r\nContent-Length: 9\r\n\r\n{"};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(replies); i++) {
        begin(2, (sj_fleet_request){0});
        take(&t.first);
        desk_write(&t.first, replies[i]);
        desk_hang_up(&t.first);
        assert_granted_by(&t.second);
        assert_ok(start((sj_fleet_request){0}));
        assert_granted_by(&t.second);
    }
}

static void a_stalled_reply_is_given_up_by_the_callers_clock(void **state)
{
    (void)state;
    begin(2, (sj_fleet_request){0});
    take(&t.first);
    desk_write(&t.first, "HTTP/1.1 200 X\r\n");
    t.now += 4 * SJ_SECOND - 1;
    assert_int_equal(poll_once(), SJ_FLEET_PENDING);
    assert_false(desk_take(&t.second, QUIET_MS));
    t.now++;
    assert_granted_by(&t.second);
    assert_true(desk_is_abandoned(&t.first));

    assert_ok(start((sj_fleet_request){.timeout_ns = SJ_SECOND}));
    t.now += SJ_SECOND;
    assert_int_equal(poll_once(), SJ_FLEET_UNAVAILABLE);
    assert_holds(t.error.message, "no answer in time");
}

static void pauses_grow_until_the_deadline_and_the_matchers_cause_is_kept(void **state)
{
    (void)state;
    t.request_timeout = SJ_NEVER;
    begin(2, (sj_fleet_request){.timeout_ns = 6 * SJ_SECOND});
    answer(&t.first, 503, "", NO_ROOM);
    answer(&t.second, 404, "", "");
    sj_fleet_outcome ending;
    for (uint64_t least = 200 * MS, pause; (pause = pause_before_next(&t.first, &ending));) {
        assert_true(pause >= least);
        least = sj_min(2 * least, 2 * SJ_SECOND);
        desk_hang_up(&t.first);
    }
    assert_in_range(t.now, SJ_SECOND, 6 * SJ_SECOND);
    assert_int_equal(ending, SJ_FLEET_NO_ROOM);
    assert_holds(t.error.message, "all full (HTTP 503)");
}

static void a_rate_limit_is_waited_out_at_the_same_matcher_if_there_is_time(void **state)
{
    (void)state;
    t.request_timeout = SJ_NEVER;
    begin(2, (sj_fleet_request){.timeout_ns = 1000 * SJ_SECOND});
    answer(&t.first, 429, "Retry-After: 2\r\n", "{}");
    sj_fleet_outcome ending;
    assert_true(pause_before_next(&t.first, &ending) > 2 * SJ_SECOND);
    desk_answer(&t.first, 429, "Retry-After: 1000\r\n", "{\"message\":\"slow down\"}");
    assert_int_equal(outcome(), SJ_FLEET_RATE_LIMITED);
    assert_false(desk_take(&t.second, 0));
}

static void cancel_and_destroy_hang_up_and_a_late_token_is_never_given(void **state)
{
    (void)state;
    begin(1, (sj_fleet_request){0});
    answer(&t.first, 200, "", t.grant);
    sj_sleep(QUIET_MS * MS);
    sj_fleet_fetcher_cancel(t.fetcher);
    assert_int_equal(poll_once(), SJ_FLEET_IDLE);
    assert_ok(start((sj_fleet_request){0}));
    take(&t.first);
    sj_fleet_fetcher_cancel(t.fetcher);
    assert_true(desk_is_abandoned(&t.first));

    assert_ok(start((sj_fleet_request){0}));
    take(&t.first);
    sj_fleet_fetcher_destroy(t.fetcher);
    t.fetcher = NULL;
    assert_true(desk_is_abandoned(&t.first));
}

static void loopback_ignores_proxy_variables(void **state)
{
    (void)state;
    unsetenv("no_proxy");
    unsetenv("NO_PROXY");
    setenv("http_proxy", t.second.url, 1);
    begin(1, (sj_fleet_request){0});
    assert_granted_by(&t.first);
}

/* Creating sends nothing, so none of these is ever dialled. */
static void only_a_safe_url_is_accepted(void **state)
{
    static const struct {
        const char *url;
        uint64_t flags;
        const char *fault;
    } rows[] = {
        {"https://m.invalid/a/", 0, NULL},
        {"HTTP://LocalHost:1", 0, NULL},
        {"http://[::1]:1", 0, NULL},
        {"http://m.invalid", SJ_FLEET_ALLOW_PLAIN_HTTP, NULL},
        {"http://m.invalid", 0, "plain http"},
        {"http://127.0.0.1.invalid", 0, "plain http"},
        {"http://127.0.0.1@m.invalid", 0, "no user"},
        {"https://me:hunter2@m.invalid", 0, "no user"},
        {"https://m.invalid?hunter2", 0, "query"},
        {"ftp://m.invalid", SJ_FLEET_ALLOW_PLAIN_HTTP, "must start"},
        {"m.invalid:1", 0, "must start"},
        {NULL, 0, "must start"},
        {"https://", 0, "not a URL"},
        {"https://m.invalid:65536", 0, "not a URL"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        sj_fleet_matchers matchers = {.url_count = 1, .urls = &rows[i].url, .flags = rows[i].flags};
        assert_result(create(matchers), rows[i].fault ? SJ_ERR_CONFIG : SJ_OK);
        if (rows[i].fault) assert_holds(t.error.message, rows[i].fault);
        assert_null(strstr(t.error.message, "hunter2"));
    }
    assert_result(create((sj_fleet_matchers){.urls = &rows[0].url}), SJ_ERR_CONFIG);
    assert_result(create((sj_fleet_matchers){.flags = 2}), SJ_ERR_UNSUPPORTED);
}

static void a_bad_request_is_refused_by_name_and_not_quoted(void **state)
{
    static const struct {
        sj_fleet_request request;
        const char *field;
    } rows[] = {
        {{.jwt = "hunter2\r\nX: y"}, "jwt:"},
        {{.api_key = ""}, "api_key:"},
        {{.jwt = "a", .api_key = "hunter2"}, "api_key:"},
        {{.jwt = "a", .client_id = 1}, "client_id:"},
        {{.user_data = "", .user_data_size = 257}, "user_data_size:"},
        {{.user_data_size = 1}, "user_data:"},
        {{.pool = "a\"b"}, "pool:"},
    };
    (void)state;
    begin(1, (sj_fleet_request){0});
    sj_fleet_fetcher_cancel(t.fetcher);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_result(start(rows[i].request), SJ_ERR_CONFIG);
        assert_holds(t.error.message, rows[i].field);
        assert_null(strstr(t.error.message, "hunter2"));
        assert_int_equal(poll_once(), SJ_FLEET_IDLE);
    }
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_kind_of_caller_sends_its_own_fields),
        TEST(an_answer_that_would_not_change_ends_it_with_the_cause),
        TEST(an_endless_head_or_body_is_cut_off),
        TEST(a_reply_may_have_32_kib_with_its_head_and_not_a_byte_more),
        TEST(the_eighth_matcher_is_reached_and_a_ninth_is_refused),
        TEST(a_matcher_that_fails_is_passed_over_at_once_and_for_good),
        TEST(a_stalled_reply_is_given_up_by_the_callers_clock),
        TEST(pauses_grow_until_the_deadline_and_the_matchers_cause_is_kept),
        TEST(a_rate_limit_is_waited_out_at_the_same_matcher_if_there_is_time),
        TEST(cancel_and_destroy_hang_up_and_a_late_token_is_never_given),
        TEST(loopback_ignores_proxy_variables),
        TEST(only_a_safe_url_is_accepted),
        TEST(a_bad_request_is_refused_by_name_and_not_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
