/* The simulated network, driven through its bare transports. */
#include "support/world.h"

#include <math.h>
#include <string.h>

#define FROM "192.0.2.1:1"
#define TO "192.0.2.2:2"
#define MS SJ_MILLISECOND

enum {
    COUNT = 5000,
    SIZE = 97 /* With IPv4 and UDP headers, 1000 bits. */
};

static const sj_transport *attach(sj_simulator *simulator, const char *address)
{
    const sj_transport *transport = NULL;
    assert_ok(sj_simulator_attach(simulator, address, &transport));
    return transport;
}

static sj_result send_number(const sj_transport *from, const char *to, uint64_t number,
                             uint64_t now)
{
    uint8_t data[SIZE] = {0};
    wire_store(data, 8, number);
    sj_datagram datagram = {.data = data, .size = sizeof data, .remote = address_of(to)};
    return from->send(from->context, &datagram, now);
}

static bool receive_number(const sj_transport *to, uint64_t *number, uint64_t now)
{
    uint8_t data[SJ_MAX_DATAGRAM_SIZE];
    sj_datagram datagram = {.data = data, .size = sizeof data};
    sj_result result = to->receive(to->context, &datagram, now);
    if (result == SJ_ERR_EMPTY) return false;
    assert_ok(result);
    assert_int_equal(datagram.size, SIZE);
    *number = wire_load(data, 8);
    return true;
}

typedef struct link_report {
    uint64_t distinct, repeats, overtaken;
    uint64_t least_ms, most_ms, total_ms; /* Delays. */
    uint64_t digest;                      /* Of what arrived when. */
} link_report;

/* Sends COUNT numbered datagrams, one a millisecond, and waits a second for stragglers. */
static link_report measure(test_world *world, sj_conditions conditions)
{
    world_reset(world);
    const sj_transport *from = attach(world->simulator, FROM), *to = attach(world->simulator, TO);
    world_set_conditions(world, conditions);
    link_report report = {.least_ms = UINT64_MAX};
    bool seen[COUNT] = {false};
    uint64_t number, newest = 0;
    for (uint64_t ms = 0; ms < COUNT + 1000; ms++) {
        if (ms < COUNT) assert_ok(send_number(from, TO, ms, ms * MS));
        while (receive_number(to, &number, ms * MS)) {
            uint64_t delay = ms - number;
            report.repeats += seen[number];
            report.distinct += !seen[number];
            report.overtaken += !seen[number] && number < newest;
            seen[number] = true;
            if (number > newest) newest = number;
            if (delay < report.least_ms) report.least_ms = delay;
            if (delay > report.most_ms) report.most_ms = delay;
            report.total_ms += delay;
            report.digest = (report.digest * 31 + number) * 31 + ms;
        }
    }
    return report;
}

static void plain_link_delivers_everything_in_order_after_exactly_its_latency(void **state)
{
    for (uint64_t latency = 0; latency <= 70; latency += 70) {
        link_report report = measure(*state, (sj_conditions){.latency_ns = latency * MS});
        assert_int_equal(report.distinct, COUNT);
        assert_int_equal(report.repeats + report.overtaken, 0);
        assert_int_equal(report.least_ms, latency);
        assert_int_equal(report.most_ms, latency);
    }
}

static void jitter_spreads_delays_evenly_and_never_below_zero(void **state)
{
    link_report report =
        measure(*state, (sj_conditions){.latency_ns = 50 * MS, .jitter_ns = 20 * MS});
    assert_in_range(report.least_ms, 30, 31);
    assert_int_equal(report.most_ms, 70);
    assert_in_range(report.total_ms / COUNT, 49, 51);
    assert_true(report.overtaken > COUNT / 2);

    report = measure(*state, (sj_conditions){.latency_ns = 5 * MS, .jitter_ns = 20 * MS});
    assert_int_equal(report.distinct, COUNT);
    assert_int_equal(report.most_ms, 25);
}

static void loss_duplication_and_reordering_happen_at_their_rates(void **state)
{
    assert_in_range(measure(*state, (sj_conditions){.loss = 0.2}).distinct, 3880, 4120);
    assert_int_equal(measure(*state, (sj_conditions){.loss = 1}).distinct, 0);
    assert_int_equal(measure(*state, (sj_conditions){.duplication = 1}).repeats, COUNT);

    link_report report = measure(*state, (sj_conditions){.duplication = 0.2});
    assert_int_equal(report.distinct, COUNT);
    assert_in_range(report.repeats, 880, 1120);
    assert_in_range(report.most_ms, 48, 50);

    report = measure(*state, (sj_conditions){.reordering = 0.2, .straggle_ns = 200 * MS});
    assert_int_equal(report.distinct, COUNT);
    assert_in_range(report.overtaken, 880, 1120);
    assert_in_range(report.most_ms, 190, 200);
}

static void narrow_link_carries_its_rate_and_drops_what_its_queue_cannot_hold(void **state)
{
    link_report report = measure(*state, (sj_conditions){.bits_per_second = 1000000});
    assert_int_equal(report.distinct, COUNT);
    assert_int_equal(report.most_ms, 1);

    report = measure(*state, (sj_conditions){.bits_per_second = 250000});
    assert_in_range(report.distinct, COUNT / 4 + 23, COUNT / 4 + 27);
    assert_in_range(report.most_ms, 100, 104);
    assert_int_equal(report.overtaken, 0);

    report = measure(*state, (sj_conditions){.bits_per_second = 250000, .queue_ns = 20 * MS});
    assert_in_range(report.most_ms, 20, 24);
}

static const sj_conditions ROUGH = {.seed = 1,
                                    .latency_ns = 50 * MS,
                                    .jitter_ns = 20 * MS,
                                    .loss = 0.1,
                                    .duplication = 0.1,
                                    .reordering = 0.1};

static void same_seed_gives_the_same_run_and_another_seed_does_not(void **state)
{
    sj_conditions reseeded = ROUGH;
    reseeded.seed = 2;
    const uint64_t digest = UINT64_C(0x0e01cd8ff244dec0); /* The same on every platform. */
    assert_int_equal(measure(*state, ROUGH).digest, digest);
    assert_int_not_equal(measure(*state, reseeded).digest, digest);
}

/* Which of 64 datagrams from this node get through. */
static uint64_t survivors(sj_simulator *simulator, const char *address)
{
    const sj_transport *from = attach(simulator, address), *to = attach(simulator, TO);
    uint64_t mask = 0, number;
    for (uint64_t i = 0; i < 64; i++)
        assert_ok(send_number(from, TO, i, 0));
    while (receive_number(to, &number, 0))
        mask |= UINT64_C(1) << number;
    return mask;
}

static void each_node_has_its_own_link_and_random_sequence(void **state)
{
    static const sj_conditions lossy = {.size = sizeof lossy, .loss = 0.5};
    sj_simulator *simulator = ((test_world *)*state)->simulator;
    assert_ptr_equal(attach(simulator, FROM), attach(simulator, FROM));
    assert_ok(sj_simulator_set(simulator, FROM, &lossy, NULL));
    uint64_t first = survivors(simulator, FROM);
    assert_int_not_equal(first, survivors(simulator, FROM));
    assert_int_equal(survivors(simulator, "192.0.2.3:3"), UINT64_MAX);

    assert_ok(sj_simulator_set(simulator, NULL, &lossy, NULL));
    uint64_t newcomer = survivors(simulator, "192.0.2.4:4");
    assert_true(newcomer != first && newcomer != UINT64_MAX);
    assert_int_equal(survivors(simulator, FROM), first);

    assert_ok(sj_simulator_set(simulator, FROM, NULL, NULL));
    assert_int_equal(survivors(simulator, FROM), UINT64_MAX);
}

static void datagram_names_both_ends_and_is_cut_to_the_room_given(void **state)
{
    sj_simulator *simulator = ((test_world *)*state)->simulator;
    const sj_transport *to = attach(simulator, TO);
    assert_ok(send_number(attach(simulator, "[2001:db8::1]:1"), TO, 0x0201, 0));
    uint8_t data[2];
    sj_datagram datagram = {.data = data, .size = sizeof data};
    assert_ok(to->receive(to->context, &datagram, 0));
    assert_int_equal(datagram.size, 2);
    assert_memory_equal(data, "\1\2", 2);
    assert_address(&datagram.remote, "[2001:db8::1]:1");
    assert_address(&datagram.local, TO);
}

static void datagram_for_no_node_or_a_swamped_one_is_lost(void **state)
{
    sj_simulator *simulator = ((test_world *)*state)->simulator;
    const sj_transport *from = attach(simulator, FROM);
    assert_ok(send_number(from, TO, 99, 0));
    const sj_transport *to = attach(simulator, TO);
    for (uint64_t i = 0; i < 65540; i++)
        send_number(from, TO, i, 0);
    uint64_t number, received = 0;
    while (receive_number(to, &number, 0))
        assert_int_equal(number, received++);
    assert_int_equal(received, 65536);
}

static void bad_conditions_are_refused_by_the_name_of_their_field(void **state)
{
    const struct {
        const char *field;
        sj_conditions conditions;
    } rows[] = {
        {"loss", {.loss = 1.01}},
        {"loss", {.loss = (double)NAN}},
        {"duplication", {.duplication = -0.01}},
        {"reordering", {.reordering = (double)INFINITY}},
        {"latency_ns", {.latency_ns = 3600 * SJ_SECOND + 1}},
        {"jitter_ns", {.jitter_ns = UINT64_MAX}},
        {"straggle_ns", {.straggle_ns = UINT64_MAX}},
    };
    sj_simulator *simulator = ((test_world *)*state)->simulator;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        sj_conditions conditions = rows[i].conditions;
        conditions.size = sizeof conditions;
        sj_error error = {""};
        assert_result(sj_simulator_set(simulator, NULL, &conditions, &error), SJ_ERR_CONFIG);
        if (!strstr(error.message, rows[i].field)) fail_msg("row %zu: %s", i, error.message);
    }
    assert_int_equal(survivors(simulator, FROM), UINT64_MAX);
}

static void misuse_is_a_result(void **state)
{
    sj_simulator *simulator = ((test_world *)*state)->simulator;
    const sj_transport *transport = NULL;
    assert_result(sj_simulator_set(simulator, FROM, NULL, NULL), SJ_ERR_CONFIG);
    assert_result(sj_simulator_attach(simulator, "nowhere", &transport), SJ_ERR_FORMAT);
    assert_result(sj_simulator_attach(simulator, NULL, &transport), SJ_ERR_ARGUMENT);
    assert_result(sj_simulator_attach(simulator, FROM, NULL), SJ_ERR_ARGUMENT);
    assert_result(sj_simulator_attach(NULL, FROM, &transport), SJ_ERR_ARGUMENT);
    assert_result(sj_simulator_set(NULL, NULL, NULL, NULL), SJ_ERR_ARGUMENT);
    assert_result(sj_simulator_create(NULL, NULL, NULL), SJ_ERR_ARGUMENT);
    sj_simulator_destroy(NULL);
}

static void any_allocation_may_fail_without_a_leak(void **state)
{
    test_heap heap;
    size_t fail_at = 0;
    (void)state;
    do {
        heap_init(&heap);
        heap.fail_at = ++fail_at;
        sj_simulator *simulator = NULL;
        const sj_transport *from = NULL, *to = NULL;
        sj_result result = sj_simulator_create(&heap.allocator, &simulator, NULL);
        if (result == SJ_OK) result = sj_simulator_attach(simulator, FROM, &from);
        if (result == SJ_OK) result = sj_simulator_attach(simulator, TO, &to);
        assert_result(result, heap.failures ? SJ_ERR_MEMORY : SJ_OK);
        for (uint64_t i = 0; result == SJ_OK && i < 40; i++)
            send_number(from, TO, i, 0);
        sj_simulator_destroy(simulator);
        assert_int_equal(heap.live_bytes, 0);
    } while (heap.failures > 0);
    assert_true(fail_at > 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(plain_link_delivers_everything_in_order_after_exactly_its_latency),
        WORLD_TEST(jitter_spreads_delays_evenly_and_never_below_zero),
        WORLD_TEST(loss_duplication_and_reordering_happen_at_their_rates),
        WORLD_TEST(narrow_link_carries_its_rate_and_drops_what_its_queue_cannot_hold),
        WORLD_TEST(same_seed_gives_the_same_run_and_another_seed_does_not),
        WORLD_TEST(each_node_has_its_own_link_and_random_sequence),
        WORLD_TEST(datagram_names_both_ends_and_is_cut_to_the_room_given),
        WORLD_TEST(datagram_for_no_node_or_a_swamped_one_is_lost),
        WORLD_TEST(bad_conditions_are_refused_by_the_name_of_their_field),
        WORLD_TEST(misuse_is_a_result),
        WORLD_TEST(any_allocation_may_fail_without_a_leak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
