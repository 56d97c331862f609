/* In place of VoiceChat v2's relay: it never answers a Hello, and reads that protocol's bytes. */
#include "realm.h"

#include <sodium.h>
#include <stdio.h>

/* What has come since the last call, in hex, without the tags that such a relay drops. */
static const char *orders(void)
{
    static char text[8192];
    uint8_t data[600];
    size_t used = 0;
    for (;;) {
        sj_datagram datagram = {.data = data, .size = sizeof data};
        if (realm.control->receive(realm.control->context, &datagram, realm.now) != SJ_OK) break;
        if (data[0] < 0x80 || data[0] > 0x8f) continue;
        assert_true(used + 2 * datagram.size + 2 < sizeof text);
        sodium_bin2hex(text + used, sizeof text - used, data, datagram.size);
        used += 2 * datagram.size;
        text[used++] = ' ';
    }
    text[used] = '\0';
    return text;
}

static void report(const sj_transport *from, const game *g, uint8_t event, uint16_t player)
{
    uint8_t data[] = {0x90, event, (uint8_t)player, (uint8_t)(player >> 8), 0xff, 0xff, 0};
    sj_datagram datagram = {.data = data, .size = sizeof data};
    assert_ok(sj_address_parse(g->address, &datagram.remote, NULL));
    assert_ok(from->send(from->context, &datagram, realm.now));
    realm_run(STEP_MS);
}

static game *open_stock(void)
{
    realm_open(NULL);
    realm.stock = true;
    game *g = game_start(DEFAULTS);
    realm_run(1100);
    assert_string_equal(orders(), "");
    assert_false(sj_voice_link_is_up(g->link));
    return g;
}

#define assert_sends(call, hex) (assert_ok(call), assert_string_equal(orders(), hex))

static void each_change_leaves_in_the_bytes_of_protocol_2_0(void **state)
{
    (void)state;
    game *g = open_stock();
    sj_voice_scene *s = g->scene;
    sj_voice_position at = {sizeof at, SJ_VOICE_NO_HEADING, 1, -2, 0.5F, 0, 3, 0x1234, 2, 0};
    assert_sends(sj_voice_link_configure(g->link, NULL, NULL),
                 "81c05d0000004100009041000020420000004001010008 ");
    assert_sends(sj_voice_scene_set_position(s, 258, &at),
                 "8202010000803f000000c00000003f0300341202 ");
    assert_sends(sj_voice_scene_set_flags(s, 258, SJ_VOICE_DEAFENED), "830201060100000000 ");
    assert_sends(sj_voice_scene_set_range(s, 258, SJ_VOICE_SHOUT, 25), "83020106020000c841 ");
    assert_sends(sj_voice_scene_set_flags(s, 258, SJ_VOICE_DEAD), "83020100020000c841 ");
    assert_sends(sj_voice_scene_set_policy(s, 258, SJ_VOICE_DUCK, 0.5F),
                 "8c0201010000003f00000000 ");
    assert_sends(sj_voice_scene_mute_pair(s, 258, 7, true), "8e0201070001 ");
    assert_sends(sj_voice_scene_set_speakerphone(s, 258, true), "8f020101 ");
    assert_sends(sj_voice_scene_set_name(s, 258, "CJ"),
                 "8d0201434a00000000000000000000000000000000000000000000 ");
    assert_sends(sj_voice_scene_set_channel(s, 3, SJ_VOICE_RADIO, 100), "840300010064 ");
    assert_sends(sj_voice_scene_join(s, 258, 3), "860300020100 8a02010000000000 ");
    assert_sends(sj_voice_scene_transmit(s, 258, SJ_VOICE_ALL_CHANNELS, true), "8a02010100000000 ");
    assert_sends(sj_voice_scene_leave(s, 258, 3), "870300020100 ");
    assert_sends(sj_voice_scene_remove_channel(s, 3), "850300ffff00 ");
    assert_sends(sj_voice_scene_remove_player(s, 258), "8bffff020100 ");
}

static void a_key_on_one_channel_becomes_a_mask_and_goes_with_the_membership(void **state)
{
    (void)state;
    sj_voice_scene *s = open_stock()->scene;
    for (uint32_t channel = 3; channel < 64; channel += 32) {
        assert_ok(sj_voice_scene_set_channel(s, channel, SJ_VOICE_RADIO, 100));
        assert_ok(sj_voice_scene_join(s, 1, channel));
    }
    orders();
    assert_sends(sj_voice_scene_transmit(s, 1, 3, true), "8a01000108000000 ");
    assert_sends(sj_voice_scene_transmit(s, 1, 3, false), "8a01000000000000 ");
    assert_sends(sj_voice_scene_transmit(s, 1, 3, true), "8a01000108000000 ");
    /* Or they would go on transmitting on 35. */
    assert_sends(sj_voice_scene_leave(s, 1, 3), "870300010000 8a01000000000000 ");
}

static void a_token_is_bound_once_and_a_name_sent_once_while_the_rest_is_repeated(void **state)
{
    (void)state;
    game *g = open_stock();
    char secret[65], want[128];
    guest_join(g, 0, 0);
    assert_ok(sj_voice_scene_set_name(g->scene, 0, "CJ"));
    orders();
    realm_run(STEP_MS);
    uint32_t expires = realm_unix_time() + 30;
    sodium_bin2hex(secret, sizeof secret, realm.guests[0].token.secret, SJ_VOICE_SECRET_SIZE);
    snprintf(want, sizeof want, "800000%s%02x%02x%02x%02xc6336401 ", secret,
             (unsigned)expires & 255, (unsigned)expires >> 8 & 255, (unsigned)expires >> 16 & 255,
             (unsigned)expires >> 24);
    assert_string_equal(orders(), want);
    realm_run(29000);
    assert_int_equal(g->sent[0x80], 1);
    assert_int_equal(g->sent[0x8d], 1);
    assert_int_equal(g->sent[0x82], 6);
    realm_run(1100);
    assert_int_equal(g->sent[0x80], 2);
    assert_null(strstr(orders(), secret));
}

static void speech_shows_a_session_and_a_timeout_brings_a_new_token(void **state)
{
    (void)state;
    game *g = open_stock();
    guest_join(g, 0, 0);
    realm_run(2000);
    report(realm.audio, g, 1, 0);
    report(realm.control, g, 1, 1);
    report(realm.control, g, 1, 0xffff);
    report(realm.control, g, 99, 0);
    assert_string_equal(game_story(g), "");
    report(realm.control, g, 1, 0);
    report(realm.control, g, 2, 0);
    realm_run(40000);
    assert_int_equal(g->sent[0x80], 1);
    report(realm.control, g, 3, 0);
    assert_string_equal(game_story(g), "in:0 start:0 stop:0 out:0 ");
    assert_int_equal(g->sent[0x80], 2);
}

static void a_link_that_is_destroyed_takes_its_players_and_channels_away(void **state)
{
    (void)state;
    game *g = open_stock();
    assert_ok(sj_voice_scene_set_channel(g->scene, 3, SJ_VOICE_RADIO, 100));
    assert_ok(sj_voice_scene_join(g->scene, 1, 3));
    orders();
    sj_voice_link_destroy(g->link);
    g->link = NULL;
    assert_string_equal(orders(), "870300010000 8bffff010000 850300ffff00 ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REALM_TEST(each_change_leaves_in_the_bytes_of_protocol_2_0),
        REALM_TEST(a_key_on_one_channel_becomes_a_mask_and_goes_with_the_membership),
        REALM_TEST(a_token_is_bound_once_and_a_name_sent_once_while_the_rest_is_repeated),
        REALM_TEST(speech_shows_a_session_and_a_timeout_brings_a_new_token),
        REALM_TEST(a_link_that_is_destroyed_takes_its_players_and_channels_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
