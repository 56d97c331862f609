/* What both stores promise. The argument is "memory" or "redis". */
#include <pthread.h>
#include <stdio.h>

#include "store.h"

static struct redis redis;
static struct store the_store, *const store = &the_store;

static int open_empty(void **state)
{
    (void)state;
    if (redis.pid) redis_do(&redis, "FLUSHALL");
    the_store = store_open(redis.pid ? redis.url : NULL, NULL, PROTOCOL_ID);
    return 0;
}

static int close_store(void **state)
{
    (void)state;
    store_close(store);
    return 0;
}

static void the_emptiest_share_comes_first_with_two_fallbacks(void **state)
{
    (void)state;
    assert_string_equal(ask(store, 1), "");
    beat(store, 'a', 10, 5);
    beat(store, 'b', 100, 20);
    beat(store, 'c', 4, 1);
    beat(store, 'd', 10, 9);
    assert_string_equal(ask(store, 1), "bca");
    assert_string_equal(listing(store), "a5+0/10 b20+1/100 c1+0/4 d9+0/10");
}

static void reservations_spread_a_rush_and_stop_at_capacity(void **state)
{
    static const char *const answers[] = {"ab", "ba", "ab", "b", ""};
    (void)state;
    beat(store, 'a', 2, 0);
    beat(store, 'b', 2, 0);
    beat(store, 'c', 0, 0);
    beat(store, 'd', 2, 3);
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        assert_string_equal(ask(store, i), answers[i]);
}

static void packing_fills_the_fullest_first(void **state)
{
    static const char *const answers[] = {"bac", "ac", "ac", "c"};
    (void)state;
    beat(store, 'a', 4, 2);
    beat(store, 'b', 4, 3);
    beat(store, 'c', 4, 0);
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        struct wish wish = wish_of(i);
        wish.pack = true;
        assert_string_equal(ask_for(store, wish), answers[i]);
    }
}

static void a_server_is_offered_only_in_its_latest_pool(void **state)
{
    (void)state;
    struct heartbeat moved = heartbeat_of('a', 4, 0);
    struct wish european = wish_of(1);
    european.pool = "eu";
    beat(store, 'a', 4, 0);
    assert_string_equal(ask_for(store, european), "");
    memcpy(moved.server.pool, "eu", 3);
    send_beat(store, moved);
    assert_string_equal(ask_for(store, european), "a");
    assert_string_equal(ask(store, 2), "");
}

static void a_server_is_offered_under_either_of_its_keys_from_the_same_seats(void **state)
{
    (void)state;
    struct heartbeat both = heartbeat_of('a', 2, 0);
    struct wish newer = wish_of(1);
    newer.key = KEY_B;
    beat(store, 'a', 2, 0);
    assert_string_equal(ask_for(store, newer), "");
    memcpy(both.server.keys[1], KEY_B, sizeof KEY_B);
    send_beat(store, both);
    assert_string_equal(ask_for(store, newer), "a");
    assert_string_equal(ask(store, 2), "a");
    newer.client_id = 3;
    assert_string_equal(ask_for(store, newer), "");
    beat(store, 'a', 9, 0);
    assert_string_equal(ask_for(store, newer), "");
}

static void a_draining_server_is_listed_but_not_offered(void **state)
{
    (void)state;
    struct heartbeat draining = heartbeat_of('a', 4, 1);
    draining.server.draining = true;
    beat(store, 'a', 4, 1);
    send_beat(store, draining);
    assert_string_equal(ask(store, 1), "");
    assert_string_equal(listing(store), "a1+0/4");
    beat(store, 'a', 4, 1);
    assert_string_equal(ask(store, 1), "a");
}

static void a_silent_server_drops_out_and_comes_back_with_its_holds(void **state)
{
    (void)state;
    beat(store, 'a', 2, 0);
    store->now_ms += SERVER_LASTS - 1;
    assert_string_equal(ask(store, 1), "a");
    store->now_ms++;
    assert_string_equal(ask(store, 2), "");
    assert_string_equal(listing(store), "");
    beat(store, 'b', 1, 1);
    beat(store, 'a', 2, 0);
    assert_string_equal(listing(store), "a0+1/2 b1+0/1");
}

static void a_seat_is_held_until_the_last_token_for_it_expires(void **state)
{
    (void)state;
    beat(store, 'a', 1, 0);
    assert_string_equal(ask(store, 1), "a");
    store->now_ms += 1000;
    assert_string_equal(ask(store, 1), "a");
    assert_string_equal(listing(store), "a0+1/1");
    store->now_ms += HOLD_LASTS - 1;
    assert_string_equal(ask(store, 2), "");
    store->now_ms++;
    assert_string_equal(ask(store, 2), "a");
}

static void a_hold_stays_put_until_its_server_will_no_longer_do(void **state)
{
    (void)state;
    beat(store, 'a', 4, 2);
    assert_string_equal(ask(store, 1), "a");
    beat(store, 'b', 4, 0);
    assert_string_equal(ask(store, 1), "ab");
    beat(store, 'a', 4, 4);
    assert_string_equal(ask(store, 1), "b");
    assert_string_equal(listing(store), "a4+0/4 b0+1/4");
}

static void an_arrival_ends_its_hold_even_at_a_fallback(void **state)
{
    (void)state;
    beat(store, 'a', 4, 0);
    /* Neighbours, which a double could not tell apart. */
    ask(store, UINT64_MAX);
    ask(store, UINT64_MAX - 1);
    struct heartbeat fallback = heartbeat_of('b', 4, 2);
    fallback.arrived = (const uint64_t[]){UINT64_MAX, 77, UINT64_MAX};
    fallback.arrived_count = 3;
    send_beat(store, fallback);
    assert_string_equal(listing(store), "a0+1/4 b2+0/4");
}

static void one_heartbeat_can_bring_two_thousand_arrivals(void **state)
{
    static uint64_t ids[2000];
    (void)state;
    beat(store, 'a', 4000, 0);
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        ids[i] = i;
        if (i % 3 == 1) ask(store, i);
    }
    assert_string_equal(listing(store), "a0+667/4000");
    struct heartbeat heartbeat = heartbeat_of('a', 4000, 2000);
    heartbeat.arrived = ids;
    heartbeat.arrived_count = COUNT_OF(ids);
    send_beat(store, heartbeat);
    assert_string_equal(listing(store), "a2000+0/4000");
}

static void an_overtaken_heartbeat_changes_nothing(void **state)
{
    static const struct {
        uint32_t run, beat;
        const char *then;
    } rows[] = {{UINT32_MAX, 5, "a0+0/9"},     {UINT32_MAX, 4, "a0+0/9"},
                {UINT32_MAX, 5, "a0+0/9"},     {UINT32_MAX, 6, "a3+0/9"},
                {UINT32_MAX - 1, 1, "a4+0/9"}, {UINT32_MAX - 1, 0, "a5+0/9"}};
    (void)state;
    for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
        struct heartbeat heartbeat = heartbeat_of('a', 9, i);
        heartbeat.server.run = rows[i].run;
        heartbeat.server.beat = rows[i].beat;
        send_beat(store, heartbeat);
        assert_string_equal(listing(store), rows[i].then);
    }
}

enum {
    THREADS = 8,
    ASKS_EACH = 150
};

struct buyer {
    pthread_t thread;
    struct store store;
    uint64_t first_id;
    unsigned seats[3], refusals;
};

static void *buy(void *context)
{
    struct buyer *buyer = context;
    for (uint64_t i = 0; i < ASKS_EACH; i++) {
        char best = *ask(&buyer->store, buyer->first_id + i);
        if (best >= 'a' && best <= 'c') buyer->seats[best - 'a']++;
        buyer->refusals += best == '\0';
    }
    return NULL;
}

static void many_threads_sell_each_seat_once(void **state)
{
    static struct buyer buyers[THREADS];
    unsigned seats[3] = {100, 250, 400}, refusals = 0;
    (void)state;
    for (size_t i = 0; i < COUNT_OF(seats); i++)
        beat(store, "abc"[i], seats[i], 0);
    for (size_t i = 0; i < THREADS; i++) {
        buyers[i] = (struct buyer){.store = *store, .first_id = i * ASKS_EACH};
        assert_int_equal(pthread_create(&buyers[i].thread, NULL, buy, &buyers[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(buyers[i].thread, NULL);
        refusals += buyers[i].refusals;
        for (size_t j = 0; j < COUNT_OF(seats); j++)
            seats[j] -= buyers[i].seats[j];
    }
    assert_memory_equal(seats, (unsigned[3]){0}, sizeof seats);
    assert_int_equal(refusals, THREADS * ASKS_EACH - 750);
    assert_string_equal(listing(store), "a0+100/100 b0+250/250 c0+400/400");
}

static sj_result report_number(unsigned number, uint64_t lasts_ms)
{
    struct heartbeat heartbeat = heartbeat_of('a', 1, 0);
    heartbeat.lasts_ms = lasts_ms;
    snprintf(heartbeat.server.addresses.items[0], SJ_ADDRESS_TEXT_SIZE, "%u.%u.0.1:1",
             1 + number % 100, number / 100);
    return store->registry->report(store->registry, &heartbeat, store->now_ms);
}

static void ten_thousand_servers_are_taken_and_another_only_when_one_lapses(void **state)
{
    (void)state;
    assert_int_equal(report_number(0, 1), SJ_OK);
    /* Most go straight into the set that Redis counts, which spares a second of round trips. */
    if (redis.pid)
        redis_do(&redis, "EVAL %s 0",
                 "local alive = redis.call('KEYS', '*alive')[1] "
                 "for i = 1, 9989 do redis.call('ZADD', alive, 1e15, i) end return 0");
    for (unsigned i = redis.pid ? 9990 : 1; i < 10000; i++)
        assert_int_equal(report_number(i, SERVER_LASTS), SJ_OK);
    assert_int_equal(report_number(10000, SERVER_LASTS), SJ_ERR_FULL);
    assert_int_equal(report_number(9999, SERVER_LASTS), SJ_OK);
    store->now_ms++;
    assert_int_equal(report_number(10000, SERVER_LASTS), SJ_OK);
    assert_int_equal(report_number(10001, SERVER_LASTS), SJ_ERR_FULL);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_empty, close_store)

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        TEST(the_emptiest_share_comes_first_with_two_fallbacks),
        TEST(reservations_spread_a_rush_and_stop_at_capacity),
        TEST(packing_fills_the_fullest_first),
        TEST(a_server_is_offered_only_in_its_latest_pool),
        TEST(a_server_is_offered_under_either_of_its_keys_from_the_same_seats),
        TEST(a_draining_server_is_listed_but_not_offered),
        TEST(a_silent_server_drops_out_and_comes_back_with_its_holds),
        TEST(a_seat_is_held_until_the_last_token_for_it_expires),
        TEST(a_hold_stays_put_until_its_server_will_no_longer_do),
        TEST(an_arrival_ends_its_hold_even_at_a_fallback),
        TEST(one_heartbeat_can_bring_two_thousand_arrivals),
        TEST(an_overtaken_heartbeat_changes_nothing),
        TEST(many_threads_sell_each_seat_once),
        TEST(ten_thousand_servers_are_taken_and_another_only_when_one_lapses),
    };
    if (sodium_init() < 0) return 1;
    enter_scratch();
    if (count > 1 && strcmp(words[1], "redis") == 0) {
        if (!redis_is_installed()) return SKIPPED;
        redis_start(&redis);
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
