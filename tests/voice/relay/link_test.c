/* The control port's secret, and the Hello, Welcome and Census of a Sanjuro game server. */
#include "rig.h"

#include <sodium.h>

enum {
    OFFER,
    ACCEPTED,
    TAKEN
};

typedef struct game_link {
    const char *secret;
    uint64_t id, nonce, sent;
    uint32_t stamp;
    blob last_hello;
} game_link;

static blob sign_as(const char *secret, uint64_t nonce, uint64_t counter, blob packet)
{
    static const char label[] = "voice control secret";
    uint8_t key[32], mac[16];
    if (!secret) return packet;
    crypto_generichash(key, sizeof key, (const uint8_t *)secret, strlen(secret),
                       (const uint8_t *)label, strlen(label));
    packet = joined(packet, pack("q", counter).data, 8);
    blob covered = joined(pack("q", nonce), packet.data, packet.size);
    crypto_generichash(mac, sizeof mac, covered.data, covered.size, key, sizeof key);
    return joined(packet, mac, sizeof mac);
}

static blob sign(game_link *link, blob packet)
{
    return sign_as(link->secret, link->nonce, ++link->sent, packet);
}

/* Gives the Welcome's verdict, or -1 if none comes. */
static int hello(game_link *link, int leaving)
{
    while (post_take(rig.game).size) {
    }
    link->last_hello = sign_as(link->secret, 0, 0,
                               pack("bqqwb", 0xa0, link->id, link->nonce, ++link->stamp, leaving));
    order(link->last_hello);
    blob got = post_take(rig.game);
    if (!got.size) return -1;
    link->nonce = number_at(&got, 9, 8);
    blob want = pack("bqqwb", 0x91, link->id, link->nonce, link->stamp, got.data[21]);
    assert_bytes(got, sign_as(link->secret, 0, 0, want));
    return got.data[21];
}

static void take_control(game_link *link)
{
    assert_int_equal(hello(link, 0), OFFER);
    assert_int_equal(hello(link, 0), ACCEPTED);
    link->sent = 0;
}

static game_link open_link(const char *secret)
{
    game_link link = {.secret = secret, .id = 77, .stamp = UINT32_MAX - 2};
    rig_open((sj_voice_relay_config){.control_secret = secret});
    take_control(&link);
    return link;
}

static bool creates(blob packet)
{
    order(packet);
    return sj_voice_scene_remove_channel(scene(), 1) == SJ_OK;
}

static void with_a_secret_only_a_signed_order_is_obeyed_and_only_once(void **state)
{
    (void)state;
    game_link link = open_link("swordfish");
    blob late = sign(&link, CREATE(1, 1)), good = sign(&link, CREATE(1, 1));
    assert_false(creates(CREATE(1, 1)));
    assert_false(creates(sign_as("herring", link.nonce, 9, CREATE(1, 1))));
    assert_false(creates(sign_as(link.secret, 0, 9, CREATE(1, 1))));
    for (size_t at = 0; at < good.size; at++) {
        order(flipped(good, at));
        order(cut(good, at));
    }
    assert_int_equal(counted(DROP_BAD_CONTROL), 3 + 2 * good.size);
    assert_true(creates(good));
    assert_false(creates(good));
    assert_true(creates(late));
}

static void a_hello_without_the_secret_gets_no_answer(void **state)
{
    (void)state;
    rig_open((sj_voice_relay_config){.control_secret = "swordfish"});
    assert_int_equal(hello(&(game_link){.id = 1}, 0), -1);
    assert_int_equal(hello(&(game_link){.id = 1, .secret = "herring"}, 0), -1);
    assert_false(creates(sign_as("swordfish", 0, 1, CREATE(1, 1))));
}

static void a_recording_is_useless_after_the_relay_restarts(void **state)
{
    (void)state;
    game_link link = open_link("swordfish");
    blob greeting = link.last_hello, recorded = sign(&link, CREATE(1, 1));
    assert_true(creates(recorded));
    rig_restart_relay();
    assert_false(creates(recorded));
    order(greeting);
    assert_false(creates(recorded));
    take_control(&link);
    assert_false(creates(recorded));
    assert_true(creates(sign(&link, CREATE(1, 1))));
}

static void statuses_are_signed_and_a_replay_does_not_draw_them_away(void **state)
{
    (void)state;
    game_link link = open_link("swordfish");
    actor *p = stock_player(1, NULL);
    post *stranger = post_open("127.0.0.1:6000");
    post_send(stranger, rig.control_address, link.last_hello);
    post_send(stranger, rig.control_address, sign(&link, new_binding(p)));
    knock(p);
    assert_true(is_answered(p));
    tell(p, pack("b", 0x1f));
    for (int i = 1; i <= 2; i++) {
        blob status = post_take(rig.game);
        assert_bytes(status, sign_as(link.secret, link.nonce, (uint64_t)i,
                                     pack("bbhhb", 0x90, 5, 1, NOBODY, i == 1)));
        order(status);
        assert_int_equal(counted(DROP_BAD_CONTROL), i);
    }
    assert_bytes(post_take(stranger), NOTHING);
}

static void a_second_game_server_takes_over_only_from_a_silent_one(void **state)
{
    (void)state;
    game_link first = open_link(NULL), second = {.id = 78};
    post *posts[] = {rig.game, post_open("127.0.0.1:5001")};
    actor *p = seat(1, NULL);
    order(CREATE(1, 1));
    for (int i = 0; i < 3; i++) {
        rig.game = posts[0];
        assert_int_equal(hello(&first, 0), ACCEPTED);
        rig_run(1500);
        rig.game = posts[1];
        assert_int_equal(hello(&second, 0), TAKEN);
    }
    assert_true(is_answered(p));
    rig_run(600);
    take_control(&second);
    assert_false(is_answered(p));
    assert_false(sj_voice_scene_has_channel(scene(), 1));
}

static void a_game_server_that_leaves_takes_only_its_own_things(void **state)
{
    (void)state;
    game_link link = open_link(NULL);
    actor *p = seat(1, NULL), *waiting = stock_player(2, NULL);
    admit(waiting);
    order(CREATE(1, 1));
    sj_voice_scene_set_channel(scene(), 2, SJ_VOICE_RADIO, 0);
    assert_int_equal(hello(&link, 1), -1);
    assert_false(is_answered(p));
    assert_bytes(knock(waiting), NAK(0));
    assert_false(sj_voice_scene_has_channel(scene(), 1));
    assert_true(sj_voice_scene_has_channel(scene(), 2));
    take_control(&(game_link){.id = 78});
}

static void take_census(uint32_t claimed)
{
    order(pack("bbw", 0xa1, 0, 0U));
    order(CREATE(1, 1));
    place(1, 0);
    order(pack("bbw", 0xa1, 1, claimed));
}

static void a_whole_census_sweeps_away_what_it_left_out(void **state)
{
    (void)state;
    open_link(NULL);
    actor *kept = seat(1, NULL), *forgotten = seat(2, NULL);
    order(CREATE(1, 1));
    order(CREATE(2, 1));
    order(JOIN(1, 1));
    take_census(3);
    assert_true(is_answered(forgotten) && sj_voice_scene_has_channel(scene(), 2));
    assert_true(sj_voice_scene_is_member(scene(), 1, 1));
    /* More often than there are marks to tell one from the next. */
    for (int i = 0; i < 300; i++) {
        take_census(2);
        assert_false(sj_voice_scene_has_channel(scene(), 2) ||
                     sj_voice_scene_is_member(scene(), 1, 1));
        assert_true(sj_voice_scene_has_channel(scene(), 1));
        order(JOIN(1, 1));
    }
    assert_false(is_answered(forgotten));
    assert_true(is_answered(kept));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(with_a_secret_only_a_signed_order_is_obeyed_and_only_once),
        RIG_TEST(a_hello_without_the_secret_gets_no_answer),
        RIG_TEST(a_recording_is_useless_after_the_relay_restarts),
        RIG_TEST(statuses_are_signed_and_a_replay_does_not_draw_them_away),
        RIG_TEST(a_second_game_server_takes_over_only_from_a_silent_one),
        RIG_TEST(a_game_server_that_leaves_takes_only_its_own_things),
        RIG_TEST(a_whole_census_sweeps_away_what_it_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
