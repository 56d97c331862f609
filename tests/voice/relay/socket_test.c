/* The relay and its client on real loopback sockets. */
#include "net/bare_socket.h"
#include "rig.h"

static void a_token_admits_once_and_only_while_it_is_good(void **state)
{
    (void)state;
    rig_open_sockets(DEFAULTS);
    actor *first = seat(1, NULL), *other = stock_player(2, NULL);
    assert_bytes(knock(other), NAK(0));
    assert_int_equal(counted(REFUSED_UNKNOWN_TOKEN), 1);

    memcpy(other->token, first->token, 32);
    assert_bytes(knock(other), NAK(0));
    assert_int_equal(counted(REFUSED_USED), 1);
    assert_true(is_answered(first));

    admit(other);
    rig_run(30000);
    assert_bytes(knock(other), NAK(0));
    assert_int_equal(counted(REFUSED_EXPIRED), 1);
    assert_int_equal(counted(COUNTER_SESSIONS_OPENED), 1);
}

static void a_token_is_refused_at_another_ip_and_kept_for_its_own(void **state)
{
    (void)state;
    require_address("127.0.0.2");
    require_choice_of_source();
    rig_open_sockets((sj_voice_relay_config){.flags = SJ_VOICE_RELAY_CHECK_LOOPBACK});
    actor *owner = stock_player(1, NULL);
    admit(owner);
    assert_bytes(ask(post_open("127.0.0.2"), stock_request(&owner->end, owner->token)), NAK(0));
    assert_int_equal(counted(REFUSED_ADDRESS), 1);
    knock(owner);
    assert_true(is_answered(owner));
}

static void tampered_replayed_and_reflected_packets_get_no_answer(void **state)
{
    (void)state;
    rig_open_sockets(DEFAULTS);
    actor *p = seat(1, NULL);
    blob ping = stock_seal(&p->end, PING);
    for (size_t at = 0; at < ping.size; at++)
        assert_bytes(ask(p->post, flipped(ping, at)), NOTHING);
    assert_int_equal(counted(DROP_FORGED), ping.size);

    blob pong = ask(p->post, ping);
    assert_bytes(stock_open(&p->end, pong), PONG);
    assert_bytes(ask(p->post, ping), NOTHING);
    assert_int_equal(counted(DROP_REPLAYED), 1);

    /* A Ping under the relay's own key, with a counter that is new in both directions. */
    stock_end mirror = {.sent = 10};
    memcpy(mirror.send_key, p->end.receive_key, 32);
    assert_bytes(ask(p->post, pong), NOTHING);
    assert_bytes(ask(p->post, stock_seal(&mirror, PING)), NOTHING);
    assert_int_equal(counted(DROP_FORGED), ping.size + 1);
    assert_true(is_answered(p));
}

static void two_players_behind_one_address_hear_each_other(void **state)
{
    (void)state;
    rig_open_sockets(DEFAULTS);
    actor *pair[] = {seat(1, NULL), seat(2, NULL)};
    for (int i = 0; i < 2; i++) {
        speak(pair[i]);
        assert_bytes(hear(pair[!i]), pack("bhhbffo", 0x11, i + 1, 1, 2, 1.0, 0.0));
        assert_bytes(post_take(rig.game), pack("bbhhb", 0x90, 1, i + 1, NOBODY, 0));
        assert_true(sj_address_equal(&rig.game->last_sender, &rig.control_address));
    }
}

static void a_wildcard_relay_answers_from_the_address_that_was_contacted(void **state)
{
    (void)state;
    require_address("127.0.0.2");
    require_choice_of_source();
    rig_open_sockets((sj_voice_relay_config){.audio_address = "0.0.0.0"});
    memcpy(rig.audio_address.host, "\x7f\x00\x00\x02", 4);
    actor *p = stock_player(1, NULL);
    assert_bytes(knock(p), NAK(0));
    assert_true(sj_address_equal(&p->post->last_sender, &rig.audio_address));
    admit(p);
    assert_int_equal(knock(p).size, 44);
    assert_true(sj_address_equal(&p->post->last_sender, &rig.audio_address));
    assert_true(is_answered(p));
    assert_true(sj_address_equal(&p->post->last_sender, &rig.audio_address));

    /* Speech leaves from the address that its listener uses, and not from the speaker's. */
    place(1, 0);
    sj_address contacted = rig.audio_address;
    rig.audio_address.host[3] = 1;
    actor *other = seat(2, NULL);
    speak(other);
    assert_int_equal(hear(p).data[0], 0x11);
    assert_true(sj_address_equal(&p->post->last_sender, &contacted));
}

static void a_busy_port_is_named_in_the_error(void **state)
{
    char busy[SJ_ADDRESS_TEXT_SIZE];
    sj_error error;
    (void)state;
    rig_open_sockets(DEFAULTS);
    sj_address_format(&rig.audio_address, busy);
    for (int control = 0; control < 2; control++) {
        sj_voice_relay *second;
        sj_voice_relay_config config = rig.config;
        *(control ? &config.control_address : &config.audio_address) = busy;
        assert_int_equal(sj_voice_relay_create(&config, &second, &error), SJ_ERR_SYSTEM);
        assert_null(second);
        assert_non_null(strstr(error.message, busy));
    }
    sj_voice_client *client;
    sj_voice_client_config config = {.size = sizeof config,
                                     .relay_address = busy,
                                     .token_address = busy,
                                     .audio = sanjuro_player(1, NO_EXTRAS)->audio};
    assert_int_equal(sj_voice_client_create(&config, &client, &error), SJ_ERR_SYSTEM);
    assert_non_null(strstr(error.message, busy));
}

static void the_client_takes_the_plugin_s_token_and_connects(void **state)
{
    (void)state;
    rig_open_sockets(DEFAULTS);
    actor *p = sanjuro_player(3, (sj_voice_client_config){.token_address = "127.0.0.1"});
    order(new_binding(p));
    send_to_token_port(p, pack("bbhk", 'T', 'K', 3, p->token));
    uint64_t give_up = sj_now() + RIG_PATIENCE;
    while (status_of(p).state != SJ_VOICE_CLIENT_CONNECTED && sj_now() < give_up) {
        sj_voice_relay_wait(rig.relay, SJ_MILLISECOND);
        sj_voice_relay_update(rig.relay, rig.now);
        sj_voice_client_wait(p->client, SJ_MILLISECOND);
        sj_voice_client_update(p->client, rig.now);
    }
    assert_int_equal(status_of(p).player, 3);
    assert_int_equal(sessions(), 1);
}

static void a_token_for_another_id_is_used_only_once_the_session_is_dead(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = sanjuro_player(
        3, (sj_voice_client_config){.token_address = "127.0.0.1", .token_sender = "127.0.0.1"});
    admit(p);
    rig_run(200);
    p->id = 4; /* As a flatmate's token would be: it is for the same host. */
    order(new_binding(p));
    blob delivery = pack("bbhk", 'T', 'K', 4, p->token);
    send_to_token_port(p, delivery);
    rig_run(3000);
    assert_int_equal(status_of(p).player, 3);

    order(DEPART(3));
    send_to_token_port(p, delivery);
    rig_run(2000);
    assert_int_equal(status_of(p).player, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_token_admits_once_and_only_while_it_is_good),
        RIG_TEST(a_token_is_refused_at_another_ip_and_kept_for_its_own),
        RIG_TEST(tampered_replayed_and_reflected_packets_get_no_answer),
        RIG_TEST(two_players_behind_one_address_hear_each_other),
        RIG_TEST(a_wildcard_relay_answers_from_the_address_that_was_contacted),
        RIG_TEST(a_busy_port_is_named_in_the_error),
        RIG_TEST(the_client_takes_the_plugin_s_token_and_connects),
        RIG_TEST(a_token_for_another_id_is_used_only_once_the_session_is_dead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
