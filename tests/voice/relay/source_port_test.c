/* A client's own socket, behind a forwarder that has stale state for some of its ports. */
#include "rig.h"
#include "voice/client/voice_client.h"
#include "voice/relay/relay.h"

#include <limits.h>

#define connects_within(session, ms)                                                               \
    rig_counts_within(SJ_VOICE_COUNTER_SESSIONS_OPENED, session, ms)

static struct forwarder {
    sj_transport relay;
    bool is_down; /* a port that sends meanwhile is never forwarded again */
    unsigned requests_to_lose, replies_to_pass, replies_to_lose;
    bool is_stale[UINT16_MAX + 1];
    unsigned stale_count;
} forwarder;

static sj_result forward_up(void *context, sj_datagram *datagram, uint64_t now)
{
    for (size_t room = datagram->size;; datagram->size = room) {
        sj_result result = forwarder.relay.receive(context, datagram, now);
        if (result != SJ_OK) return result;
        bool *is_stale = &forwarder.is_stale[datagram->remote.port];
        forwarder.stale_count += forwarder.is_down && !*is_stale;
        *is_stale |= forwarder.is_down;
        if (forwarder.requests_to_lose)
            forwarder.requests_to_lose--;
        else if (!*is_stale)
            return SJ_OK;
    }
}

static sj_result forward_down(void *context, const sj_datagram *datagram, uint64_t now)
{
    if (forwarder.replies_to_pass) {
        forwarder.replies_to_pass--;
    } else if (forwarder.replies_to_lose) {
        forwarder.replies_to_lose--;
        return SJ_OK;
    }
    return forwarder.relay.send(context, datagram, now);
}

static actor *open_without_token(void)
{
    rig_open_sockets(DEFAULTS);
    memset(&forwarder, 0, sizeof forwarder);
    forwarder.relay = rig.relay->audio.transport;
    rig.relay->audio.transport.receive = forward_up;
    rig.relay->audio.transport.send = forward_down;
    return sanjuro_player(1, NO_EXTRAS);
}

static actor *open_behind_forwarder(void)
{
    actor *p = open_without_token();
    admit(p);
    return p;
}

/* As a restart of the relay's container leaves things. */
static actor *lose_session_and_port(void)
{
    actor *p = open_behind_forwarder();
    assert_true(connects_within(1, 5000));
    rig_run(200);
    order(DEPART(1));
    forwarder.is_stale[p->client->port.udp.address.port] = true;
    return p;
}

static void a_token_that_comes_after_a_session_is_presented_from_a_new_port(void **state)
{
    (void)state;
    actor *p = lose_session_and_port();
    rig_run(9000);
    admit(p);
    assert_true(connects_within(2, 1000));
}

static void a_token_that_came_before_the_session_ended_gets_a_new_port_too(void **state)
{
    (void)state;
    admit(lose_session_and_port());
    assert_true(connects_within(2, 11000));
}

static void ports_that_went_stale_while_dialling_are_left_behind(void **state)
{
    (void)state;
    open_behind_forwarder();
    forwarder.is_down = true;
    rig_run(14000);
    assert_in_range(forwarder.stale_count, 2, 3);
    forwarder.is_down = false;
    assert_true(connects_within(1, 13000));
}

static void the_port_that_claimed_a_token_is_kept_however_long_replies_are_lost(void **state)
{
    (void)state;
    for (unsigned outage = 1000; outage < 26000; outage += 3000) {
        actor *p = open_behind_forwarder();
        uint16_t first = p->client->port.udp.address.port;
        forwarder.replies_to_lose = UINT_MAX;
        rig_run(outage);
        forwarder.replies_to_lose = 0;
        assert_true(connects_within(1, 4500));
        rig_run(10000);
        assert_int_equal(status_of(p).state, SJ_VOICE_CLIENT_CONNECTED);
        assert_int_equal(p->client->port.udp.address.port, first);
    }
}

static void a_silent_port_and_a_refused_one_do_not_take_turns_in_the_log(void **state)
{
    (void)state;
    actor *p = open_behind_forwarder();
    order(DEPART(1));
    forwarder.is_stale[p->client->port.udp.address.port] = true;
    assert_true(rig_counts_within(SJ_VOICE_REFUSED_EXPIRED, 4, 20000));
    assert_int_equal(status_of(p).trouble, SJ_VOICE_TROUBLE_TOKEN_REFUSED);
    assert_int_equal(journal_lines(&rig.journal, SJ_LOG_WARNING, "the relay at"), 2);
}

static void a_session_keeps_its_port_while_a_useless_token_is_tried(void **state)
{
    (void)state;
    actor *p = open_behind_forwarder();
    assert_true(connects_within(1, 5000));
    rig_run(200);
    assert_int_equal(sj_voice_client_add_token(p->client, &(sj_voice_token){0}), SJ_OK);
    rig_run(20000);
    assert_int_equal(counted(COUNTER_SESSIONS_MOVED), 0);
    assert_int_equal(status_of(p).state, SJ_VOICE_CLIENT_CONNECTED);
}

static void a_session_that_replaces_a_live_one_keeps_its_port(void **state)
{
    (void)state;
    actor *p = open_behind_forwarder();
    assert_true(connects_within(1, 5000));
    rig_run(200);
    uint16_t first = p->client->port.udp.address.port;
    admit(p);
    assert_true(connects_within(2, 1000));
    assert_int_equal(p->client->port.udp.address.port, first);
}

/* The token outlasts the longest outage here, so that only loss is in the way. */
static bool connects_despite(unsigned lost_requests, unsigned passed_replies, unsigned lost_replies)
{
    sj_voice_token token;
    actor *p = open_without_token();
    forwarder.requests_to_lose = lost_requests;
    forwarder.replies_to_pass = passed_replies;
    forwarder.replies_to_lose = lost_replies;
    assert_int_equal(
        sj_voice_relay_admit(rig.relay, 1, NULL, SJ_VOICE_TOKEN_CLEAR, 90 * SJ_SECOND, &token),
        SJ_OK);
    assert_int_equal(sj_voice_client_add_token(p->client, &token), SJ_OK);
    for (unsigned ms = 0; ms < 60000 && !status_of(p).sessions; ms += 1000) {
        sj_voice_relay_wait(rig.relay, SJ_MILLISECOND);
        rig_run(1000);
    }
    return status_of(p).sessions == 1;
}

static void no_run_of_lost_requests_and_acks_wastes_a_token(void **state)
{
    (void)state;
    for (unsigned requests = 0; requests <= 20; requests++)
        for (unsigned acks = 0; acks <= 4; acks++)
            if (!connects_despite(requests, 0, acks))
                fail_msg("no session after %u lost requests and %u lost Acks", requests, acks);
}

static void neither_end_reports_lost_acks_or_pongs_as_a_refusal(void **state)
{
    (void)state;
    for (unsigned passed = 0; passed <= 1; passed++) {
        for (unsigned lost = 1; lost <= 7; lost++) {
            assert_true(connects_despite(0, passed, lost));
            if (journal_lines(&rig.journal, SJ_LOG_WARNING, "refused") ||
                counted(REFUSED_CLAIMED) || counted(REFUSED_USED))
                fail_msg("a refusal after %u lost %s", lost, passed ? "Pongs" : "Acks");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_token_that_comes_after_a_session_is_presented_from_a_new_port),
        RIG_TEST(a_token_that_came_before_the_session_ended_gets_a_new_port_too),
        RIG_TEST(ports_that_went_stale_while_dialling_are_left_behind),
        RIG_TEST(the_port_that_claimed_a_token_is_kept_however_long_replies_are_lost),
        RIG_TEST(a_silent_port_and_a_refused_one_do_not_take_turns_in_the_log),
        RIG_TEST(a_session_keeps_its_port_while_a_useless_token_is_tried),
        RIG_TEST(a_session_that_replaces_a_live_one_keeps_its_port),
        RIG_TEST(no_run_of_lost_requests_and_acks_wastes_a_token),
        RIG_TEST(neither_end_reports_lost_acks_or_pongs_as_a_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
