/* Real sockets that fail for good, as after a phone's suspend. */
#include "rig.h"
#include "voice/client/voice_client.h"
#include "voice/link/link.h"
#include "voice/relay/relay.h"

#include <unistd.h>

#define errors_logged() journal_lines(&rig.journal, SJ_LOG_ERROR, "")

/* A pipe at its end takes the socket's place: it is always readable, and every call on it fails. */
static void kill_socket(const sj_port *port)
{
    int fd = (int)port->udp.socket, ends[2] = {-1, -1};
    assert_true(pipe(ends) == 0 && dup2(ends[0], fd) == fd);
    assert_int_equal(close(ends[0]) | close(ends[1]), 0);
}

/* The same, but the port stays taken until the descriptor that this gives is closed. */
static int kill_and_squat(const sj_port *port)
{
    int copy = dup((int)port->udp.socket);
    assert_true(copy >= 0);
    kill_socket(port);
    return copy;
}

static void a_relay_reopens_both_ports_and_keeps_its_sessions(void **state)
{
    (void)state;
    rig_open_sockets(DEFAULTS);
    actor *p = seat(1, NULL);
    kill_socket(&rig.relay->audio);
    kill_socket(&rig.relay->control);
    rig_run(5000);
    assert_true(is_answered(p));
    seat(2, NULL);
    assert_int_equal(counted(COUNTER_SESSIONS_OPENED), 2);
    assert_int_equal(errors_logged(), 2);
}

static void a_relay_whose_port_is_taken_says_so_once_and_tries_each_second(void **state)
{
    (void)state;
    rig_open_sockets(DEFAULTS);
    actor *p = seat(1, NULL);
    int squatter = kill_and_squat(&rig.relay->audio);
    for (int second = 0; second < 5; second++) {
        rig.now += SJ_SECOND;
        assert_int_equal(sj_voice_relay_update(rig.relay, rig.now), SJ_ERR_SYSTEM);
    }
    assert_int_equal(errors_logged(), 2);
    assert_int_equal(journal_lines(&rig.journal, SJ_LOG_ERROR, "already in use"), 1);
    assert_true(sj_address_equal(sj_voice_relay_audio_address(rig.relay), &rig.audio_address));

    assert_int_equal(close(squatter), 0);
    rig.now += SJ_SECOND;
    assert_int_equal(sj_voice_relay_update(rig.relay, rig.now - 1), SJ_ERR_SYSTEM);
    assert_int_equal(sj_voice_relay_update(rig.relay, rig.now), SJ_OK);
    assert_true(is_answered(p));
}

static void waiting_on_a_dead_socket_sleeps(void **state)
{
    (void)state;
    rig_open_sockets(DEFAULTS);
    actor *p = sanjuro_player(1, (sj_voice_client_config){.token_address = "127.0.0.1"});
    /* The second time, it is too soon to open another. */
    for (int i = 0; i < 2; i++) {
        kill_socket(&rig.relay->audio);
        kill_socket(&p->client->token_port);
        assert_int_equal(sj_voice_client_update(p->client, rig.now), i ? SJ_ERR_SYSTEM : SJ_OK);
        assert_int_equal(sj_voice_relay_update(rig.relay, rig.now), i ? SJ_ERR_SYSTEM : SJ_OK);
    }
    /* Each wait may end at its deadline, which is 200 ms after the update at the soonest. */
    uint64_t start = sj_now();
    sj_voice_relay_update(rig.relay, rig.now);
    sj_voice_relay_wait(rig.relay, 20 * SJ_MILLISECOND);
    assert_true(sj_now() - start >= 15 * SJ_MILLISECOND);
    start = sj_now();
    sj_voice_client_update(p->client, rig.now);
    sj_voice_client_wait(p->client, 20 * SJ_MILLISECOND);
    assert_true(sj_now() - start >= 15 * SJ_MILLISECOND);
}

static void a_client_reopens_its_token_port(void **state)
{
    (void)state;
    rig_open_sockets(DEFAULTS);
    actor *p = sanjuro_player(1, (sj_voice_client_config){.token_address = "127.0.0.1"});
    uint32_t port = status_of(p).token_port;
    int squatter = kill_and_squat(&p->client->token_port);
    assert_int_equal(sj_voice_client_update(p->client, rig.now), SJ_ERR_SYSTEM);
    assert_int_equal(close(squatter), 0);
    rig.now += SJ_SECOND;
    rig_run(5000);
    assert_int_equal(status_of(p).token_port, port);
    send_to_token_port(p, pack("bbhk", 'T', 'K', 1, p->token));
    assert_int_equal(status_of(p).tokens_received, 1);
    assert_int_equal(errors_logged(), 2);
}

static void a_client_that_cannot_have_its_port_back_carries_its_session_to_another(void **state)
{
    (void)state;
    rig_open_sockets(DEFAULTS);
    actor *p = sanjuro_player(1, NO_EXTRAS);
    admit(p);
    assert_true(rig_counts_within(SJ_VOICE_COUNTER_SESSIONS_OPENED, 1, 14000));
    int squatter = kill_and_squat(&p->client->port);
    assert_true(rig_counts_within(SJ_VOICE_COUNTER_SESSIONS_MOVED, 1, 14000));
    assert_int_equal(counted(COUNTER_SESSIONS_OPENED), 1);
    assert_int_equal(close(squatter), 0);
}

static uint64_t wall_clock(void *context)
{
    (void)context;
    return rig_unix_time();
}

static void note(void *context, sj_log_level level, const char *line)
{
    journal_add_line(context, level, line);
}

static void run_until_connected(sj_voice_link *link, uint32_t player)
{
    assert_int_equal(sj_voice_link_admit(link, player, &rig.game->address), SJ_OK);
    for (int steps = 0; !sj_voice_link_is_connected(link, player); steps++) {
        assert_in_range(steps, 0, 14000 / RIG_STEP_MS);
        assert_int_equal(sj_voice_link_update(link, rig.now), SJ_OK);
        sj_voice_relay_wait(rig.relay, SJ_MILLISECOND);
        rig_run(RIG_STEP_MS);
    }
}

static void a_link_reopens_both_sockets_at_the_same_ports_or_else_at_others(void **state)
{
    char control[SJ_ADDRESS_TEXT_SIZE];
    (void)state;
    for (int taken = 0; taken < 2; taken++) {
        rig_open_sockets(DEFAULTS);
        actor *p = sanjuro_player(1, (sj_voice_client_config){.token_address = "127.0.0.1"});
        sj_voice_link *link;
        sj_voice_link_config config = {.size = sizeof config,
                                       .token_port = status_of(p).token_port,
                                       .token_source = "127.0.0.1",
                                       .relay_address =
                                           sj_address_format(&rig.control_address, control),
                                       .context = &rig.journal,
                                       .log = note,
                                       .wall_clock = wall_clock};
        assert_int_equal(sj_voice_link_create(&config, &link, NULL), SJ_OK);
        run_until_connected(link, 1);

        const sj_port *ports[] = {&link->line->control, &link->line->tokens};
        uint16_t before[] = {ports[0]->udp.address.port, ports[1]->udp.address.port};
        int squatters[] = {kill_and_squat(ports[0]), kill_and_squat(ports[1])};
        if (!taken) assert_int_equal(close(squatters[0]) | close(squatters[1]), 0);
        assert_int_equal(sj_voice_scene_remove_player(sj_voice_link_scene(link), 1), SJ_OK);
        run_until_connected(link, 2);
        for (int i = 0; i < 2; i++)
            assert_int_equal(ports[i]->udp.address.port != before[i], taken);
        assert_int_equal(errors_logged(), 2);
        if (taken) assert_int_equal(close(squatters[0]) | close(squatters[1]), 0);
        sj_voice_link_destroy(link);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_relay_reopens_both_ports_and_keeps_its_sessions),
        RIG_TEST(a_relay_whose_port_is_taken_says_so_once_and_tries_each_second),
        RIG_TEST(waiting_on_a_dead_socket_sleeps),
        RIG_TEST(a_client_reopens_its_token_port),
        RIG_TEST(a_client_that_cannot_have_its_port_back_carries_its_session_to_another),
        RIG_TEST(a_link_reopens_both_sockets_at_the_same_ports_or_else_at_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
