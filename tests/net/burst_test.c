/* Real loopback sockets on Linux, where the calls that move several datagrams fall short or fail.
 */
#include "net/bare_socket.h"
#include "support/world.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BURST_TEST(test) cmocka_unit_test_setup_teardown(test, connect_pair, world_teardown)

enum {
    BURST = 60
};

static struct kernel {
    unsigned most_sent; /* Of the messages in one call, unless it is 0. */
    int send_error;     /* The next send fails so. */
    int receive_error;  /* Every receive does. */
    unsigned faults;    /* How often one of those has had an effect. */
    unsigned sends;     /* Calls since the latest that failed, */
    unsigned segmented; /* and their messages that the kernel was to cut up. */
} kernel;

static test_node *server, *client;

#ifdef __GLIBC__
typedef int call_flags;
#else
typedef unsigned call_flags;
#endif

/* Replaced, not wrapped: the C library has other names for them on 32-bit systems. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int sendmmsg(int fd, struct mmsghdr *messages, unsigned count, call_flags flags)
{
    if (kernel.send_error) {
        errno = kernel.send_error;
        kernel = (struct kernel){.faults = kernel.faults + 1};
        return -1;
    }
    if (kernel.most_sent && count > kernel.most_sent) {
        count = kernel.most_sent;
        kernel.faults++;
    }
    kernel.sends++;
    for (unsigned i = 0; i < count; i++) {
        const struct cmsghdr *control = CMSG_FIRSTHDR(&messages[i].msg_hdr);
        kernel.segmented += control && control->cmsg_level == IPPROTO_UDP;
    }
    return (int)syscall(SYS_sendmmsg, fd, messages, count, flags);
}

int recvmmsg(int fd, struct mmsghdr *messages, unsigned count, call_flags flags,
             struct timespec *timeout)
{
    assert_null(timeout); /* Its layout would depend on the size of time_t. */
    if (!kernel.receive_error) return (int)syscall(SYS_recvmmsg, fd, messages, count, flags, NULL);
    kernel.faults++;
    errno = kernel.receive_error;
    return -1;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Until the server has read all that the client says it sent. Time stands still, so no more comes.
 */
static void catch_up(void)
{
    node_tick(client);
    while (sj_server_counter(server->server, SJ_COUNTER_DATAGRAMS_RECEIVED) <
           sj_client_counter(client->client, SJ_COUNTER_DATAGRAMS_SENT)) {
        assert_true(becomes_readable(sj_server_socket(server->server), PATIENCE_MS));
        node_tick(server);
    }
}

static int connect_pair(void **state)
{
    kernel = (struct kernel){0};
    world_setup(state);
    test_world *world = *state;
    world->real_sockets = true;
    server = world_server(world, &(sj_server_config){.bind_address = "127.0.0.1:0"});
    client = world_dial(world, NULL);
    for (catch_up(); sj_client_state(client->client) != SJ_STATE_CONNECTED; catch_up()) {
        assert_true(becomes_readable(sj_client_socket(client->client), PATIENCE_MS));
        world_skip(world, world->tick);
    }
    return 0;
}

/* Runs of three, so that a call has several messages, and a message several datagrams. */
static size_t size_at(size_t index)
{
    return 100 + index / 3 * 10;
}

static void assert_burst_moves_once(void)
{
    uint8_t data[SJ_MAX_PAYLOAD_SIZE];
    uint64_t before = sj_client_counter(client->client, SJ_COUNTER_DATAGRAMS_SENT);
    journal_clear(&server->journal);
    for (size_t i = 0; i < BURST; i++)
        assert_ok(
            sj_client_send_payload(client->client, memset(data, (int)i, sizeof data), size_at(i)));
    catch_up();

    bool seen[BURST] = {0};
    assert_int_equal(server->journal.event_count, BURST);
    for (size_t i = 0; i < BURST; i++) {
        const sj_event *event = &server->journal.events[i].event;
        uint8_t index = *(const uint8_t *)event->data;
        assert_true(index < BURST && !seen[index]);
        seen[index] = true;
        assert_int_equal(event->size, size_at(index));
        assert_memory_equal(event->data, memset(data, index, sizeof data), event->size);
    }
    /* A copy would be dropped as a replay, and show only in these. */
    assert_false(becomes_readable(sj_server_socket(server->server), 0));
    assert_int_equal(sj_client_counter(client->client, SJ_COUNTER_DATAGRAMS_SENT), before + BURST);
    assert_int_equal(sj_server_counter(server->server, SJ_COUNTER_DATAGRAMS_RECEIVED),
                     before + BURST);
    assert_int_equal(sj_server_counter(server->server, SJ_COUNTER_BYTES_RECEIVED),
                     sj_client_counter(client->client, SJ_COUNTER_BYTES_SENT));
    assert_int_equal(sj_client_counter(client->client, SJ_COUNTER_SEND_FAILURES), 0);
}

static void a_short_send_is_continued_where_it_stopped(void **state)
{
    (void)state;
    for (unsigned most = 1; most <= 2; most++) {
        kernel = (struct kernel){.most_sent = most};
        assert_burst_moves_once();
        assert_true(kernel.faults > 0);
    }
}

/* Gives whether this build and this kernel segmented before the failure. */
static bool fail_one_send(int error)
{
    assert_burst_moves_once();
    bool segmented = kernel.segmented > 0;
    kernel.send_error = error;
    assert_burst_moves_once();
    assert_burst_moves_once();
    assert_int_equal(kernel.faults, 1);
    assert_true(kernel.sends > 0);
    return segmented;
}

static void a_send_that_would_block_loses_nothing_and_segmenting_goes_on(void **state)
{
    (void)state;
    bool segmented = fail_one_send(EAGAIN);
    assert_int_equal(kernel.segmented > 0, segmented);
}

static void a_card_that_cannot_segment_loses_nothing_and_is_not_asked_again(void **state)
{
    (void)state;
    fail_one_send(EIO);
    assert_int_equal(kernel.segmented, 0);
}

static void a_kernel_without_recvmmsg_is_read_one_datagram_at_a_time(void **state)
{
    (void)state;
    kernel.receive_error = ENOSYS;
    assert_burst_moves_once();
    assert_true(kernel.faults > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BURST_TEST(a_short_send_is_continued_where_it_stopped),
        BURST_TEST(a_send_that_would_block_loses_nothing_and_segmenting_goes_on),
        BURST_TEST(a_card_that_cannot_segment_loses_nothing_and_is_not_asked_again),
        BURST_TEST(a_kernel_without_recvmmsg_is_read_one_datagram_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
