/* The relay's scene follows the link's. */
#include "realm.h"
#include "voice/scene/scene.h"
#include "voice/wire/wire.h"

#include <stdio.h>

#define PLAYERS 12
#define CENSUS_MS 5000

static const uint32_t channels[] = {0, 1, 2, 33, 34, 63};
static const uint32_t realms[] = {0, 1, 0xfbff, 0xfc00, 0xffff, 0x10000, 0x10001, UINT32_MAX};
static uint64_t seed;

static uint32_t draw(size_t below)
{
    seed = seed * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)((seed >> 33) % below);
}

static sj_result move_at_random(sj_voice_scene *scene, uint32_t player)
{
    sj_voice_position position = {.size = sizeof position, .flags = draw(2)};
    position.x = (float)draw(100);
    position.z = (float)draw(3);
    position.heading = position.flags ? 0 : (float)draw(360);
    position.interior = realms[draw(COUNT_OF(realms))];
    position.world = realms[draw(COUNT_OF(realms))];
    position.vehicle = draw(3);
    return sj_voice_scene_set_position(scene, player, &position);
}

static sj_result change_at_random(game *g)
{
    sj_voice_scene *scene = g->scene;
    uint32_t player = draw(PLAYERS), channel = channels[draw(COUNT_OF(channels))];
    uint32_t third = draw(3), any = draw(256);
    bool on = draw(2);
    switch (draw(20)) {
    case 0: return sj_voice_scene_remove_player(scene, player);
    case 1: return on ? sj_voice_scene_remove_channel(scene, channel) : SJ_OK;
    case 2: return sj_voice_scene_leave(scene, player, channel);
    case 3: return sj_voice_scene_set_flags(scene, player, any % 16);
    case 4: return sj_voice_scene_set_range(scene, player, third, on ? (float)any : 0);
    case 5: return sj_voice_scene_set_name(scene, player, &"Carl_Johnson"[any % 13]);
    case 6: return sj_voice_scene_mute_pair(scene, player, any % PLAYERS, on);
    case 7: return sj_voice_scene_set_policy(scene, player, third, (float)any / 256);
    case 8: return sj_voice_scene_set_speakerphone(scene, player, on);
    case 9: return sj_scene_transmit_by_mask(scene, player, on, any % 8);
    case 10: return sj_voice_link_admit(g->link, player, NULL);
    case 11:
    case 12: return sj_voice_scene_transmit(scene, player, channel, on);
    case 13:
    case 14: return sj_voice_scene_set_channel(scene, channel, third, any);
    case 15:
    case 16: return move_at_random(scene, player);
    default: return sj_voice_scene_join(scene, player, channel);
    }
}

/* Worlds are renumbered on the way, so each is named by the first player who is in it. */
static unsigned first_with(const sj_voice_scene *scene, const sj_voice_position *own, bool world)
{
    for (unsigned id = 0;; id++) {
        const sj_voice_position *p = &scene->players[id].position;
        if (p->size && (world ? p->world == own->world : p->interior == own->interior)) return id;
    }
}

#define APPEND(...) snprintf(text + strlen(text), 512 - strlen(text), __VA_ARGS__)

static const char *describe(const sj_voice_scene *scene, uint32_t id, char text[512])
{
    const sj_scene_player *p = &scene->players[id];
    const sj_voice_position *at = &p->position;
    snprintf(text, 512, "player %u: %d '%s' flags %d range %d %g speakerphone %d", (unsigned)id,
             p->stamp != 0, p->name, p->flags, p->range, (double)p->distance, p->speakerphone);
    if (p->has_policy) APPEND(" policy %d %g", p->policy, (double)p->duck_level);
    if (at->size)
        APPEND(" at %g %g facing %u %g in %u, %u, %u", (double)at->x, (double)at->z,
               (unsigned)at->flags, (double)at->heading, (unsigned)at->vehicle,
               first_with(scene, at, false), first_with(scene, at, true));
    for (unsigned other = 0; other < PLAYERS; other++)
        if (sj_scene_mutes(scene, id, other)) APPEND(" mutes %u", other);
    for (size_t i = 0; i < COUNT_OF(channels); i++) {
        const sj_member *m = sj_scene_member(scene, id, channels[i]);
        if (m) APPEND(" on %d key %d", m->channel->id, sj_member_transmits(scene, m));
    }
    return text;
}

static void assert_mirrored(const game *g)
{
    const sj_voice_scene *mirror = sj_voice_relay_scene(realm.relay);
    char ours[512], theirs[512];
    assert_int_equal(mirror->channel_count, g->scene->channel_count);
    for (size_t i = 0; i < COUNT_OF(channels); i++) {
        const sj_scene_channel *a = sj_scene_channel_at(g->scene, channels[i]);
        const sj_scene_channel *b = sj_scene_channel_at(mirror, channels[i]);
        assert_int_equal(a ? a->filter << 8 | a->priority : -1,
                         b ? b->filter << 8 | b->priority : -1);
    }
    for (uint32_t id = 0; id < SJ_VOICE_RELAY_PLAYERS; id++)
        if (g->scene->players[id].stamp || mirror->players[id].stamp || id < PLAYERS)
            assert_string_equal(describe(g->scene, id, ours), describe(mirror, id, theirs));
}

static void assert_keys_were_told(const game *g)
{
    for (uint32_t id = 0; id < PLAYERS; id++) {
        uint64_t keys = 0;
        for (const sj_member *m = g->scene->players[id].memberships; m; m = m->next_of_player)
            if (m->channel->filter == SJ_VOICE_RADIO && sj_member_is_open(g->scene, m))
                keys |= UINT64_C(1) << m->channel->id;
        assert_int_equal(g->keys[id], keys);
    }
}

static void churn(game *g, unsigned steps)
{
    for (unsigned step = 0; step < steps; step++) {
        for (uint32_t calls = draw(4); calls > 0; calls--) {
            sj_result result = change_at_random(g);
            if (result != SJ_ERR_GONE) assert_ok(result);
        }
        realm_run(STEP_MS);
        assert_keys_were_told(g);
    }
}

static game *open_linked(const char *secret)
{
    realm_open(secret);
    relay_start();
    game *g = game_start(DEFAULTS);
    realm_run(200);
    assert_true(sj_voice_link_is_up(g->link));
    return g;
}

static void without_loss_every_change_is_there_after_the_next_update(void **state)
{
    game *g = open_linked(*state);
    seed = 1;
    for (int step = 0; step < 1500; step++) {
        churn(g, 1);
        assert_mirrored(g);
    }
    assert_true(g->events[SJ_VOICE_EVENT_KEY_DOWN] > 0);
}

/* A census cannot say that one has no position or policy, which shows if an id's removal was lost
 * both times that it was sent. */
static void replace_leftovers(game *g)
{
    const sj_voice_scene *mirror = sj_voice_relay_scene(realm.relay);
    for (uint32_t id = 0; id < PLAYERS; id++) {
        const sj_scene_player *ours = &g->scene->players[id], *theirs = &mirror->players[id];
        if (ours->stamp && theirs->position.size && !ours->position.size) game_place(g, id, 0, 0);
        if (ours->stamp && theirs->has_policy && !ours->has_policy)
            assert_ok(sj_voice_scene_set_policy(g->scene, id, SJ_VOICE_MIX, 0));
    }
}

static void after_loss_in_both_directions_the_scenes_become_equal(void **state)
{
    game *g = open_linked(*state);
    for (uint32_t round = 1; round <= 24; round++) {
        seed = round;
        realm_lose(g, 0.1 * (round % 6 + 1), round);
        churn(g, 300);
        realm_lose(g, 0, 0);
        replace_leftovers(g);
        realm_run(2 * CENSUS_MS + 1000);
        assert_mirrored(g);
    }
}

static void a_lost_removal_does_not_pass_a_session_to_the_next_holder_of_the_id(void **state)
{
    game *g = realm_open_with_two(*state);
    assert_ok(sj_voice_scene_set_policy(g->scene, 1, SJ_VOICE_EXCLUSIVE, 0));
    g->lose[SJ_TAG_REMOVE_PLAYER] = 1;
    assert_ok(sj_voice_scene_remove_player(g->scene, 1));
    realm.guests[1].ignores_tokens = true;
    guest_join(g, 1, 2);
    assert_false(is_heard(0, 1));
    assert_mirrored(g);
}

static void worlds_are_apart_unless_all_32_bits_are_equal(void **state)
{
    static const struct {
        uint32_t a, b;
    } rows[] = {{0, 0x10000},      {0x10000, 0x10000}, {0x10000, 0x20000},       {0xfc00, 0x20000},
                {0x10000, 0xfc00}, {7, 0x10007},       {UINT32_MAX, UINT32_MAX}, {7, 7}};
    game *g = realm_open_with_two(*state);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        game_place(g, 0, 0, rows[i].a);
        game_place(g, 1, 2, rows[i].b);
        if (is_heard(0, 1) != (rows[i].a == rows[i].b)) fail_msg("row %u", (unsigned)i);
    }
}

static void channels_32_apart_are_keyed_separately(void **state)
{
    game *g = realm_open_with_two(*state);
    guest_join(g, 2, 900);
    game_place(g, 1, 500, 0);
    for (uint32_t listener = 1; listener <= 2; listener++) {
        uint32_t channel = 32 * listener - 31;
        assert_ok(sj_voice_scene_set_channel(g->scene, channel, SJ_VOICE_RADIO, 100));
        assert_ok(sj_voice_scene_join(g->scene, 0, channel));
        assert_ok(sj_voice_scene_join(g->scene, listener, channel));
    }
    assert_ok(sj_voice_scene_transmit(g->scene, 0, 33, true));
    for (int censuses = 0; censuses < 2; censuses++) {
        assert_false(is_heard(0, 1));
        assert_true(is_heard(0, 2));
        realm_run(CENSUS_MS);
    }
    assert_int_equal(g->keys[0], UINT64_C(1) << 33);
}

static void each_start_and_press_is_ended_whatever_ends_it(void **state)
{
    game *g = realm_open_with_two(*state);
    assert_ok(sj_voice_scene_set_channel(g->scene, 5, SJ_VOICE_RADIO, 100));
    assert_ok(sj_voice_scene_join(g->scene, 0, 5));
    assert_ok(sj_voice_scene_transmit(g->scene, 0, SJ_VOICE_ALL_CHANNELS, true));
    assert_true(is_heard(0, 1));
    assert_string_equal(game_story(g), "down:0:5 start:0 stop:0 ");

    headset_talk(&realm.guests[0].headset, true);
    headset_talk(&realm.guests[1].headset, true);
    realm_run(200);
    assert_ok(sj_voice_scene_remove_player(g->scene, 0));
    realm_run(200);
    assert_string_equal(game_story(g), "start:0 start:1 up:0:5 stop:0 out:0 ");
    relay_stop();
    realm_run(5000);
    assert_string_equal(game_story(g), "stop:1 out:1 ");
}

static void an_update_sends_at_most_256_orders_however_large_the_scene(void **state)
{
    realm_open(*state);
    game *g = game_start(DEFAULTS);
    for (uint32_t id = 0; id < SJ_VOICE_RELAY_PLAYERS; id++) {
        assert_ok(sj_voice_link_admit(g->link, id, NULL));
        assert_ok(sj_voice_scene_set_channel(g->scene, id, SJ_VOICE_PHONE, 1));
        assert_ok(sj_voice_scene_join(g->scene, id, id / 2));
        /* One has muted everybody, and one listens to every channel. */
        assert_ok(sj_voice_scene_mute_pair(g->scene, 3, id, true));
        assert_ok(sj_voice_scene_join(g->scene, 4, id));
    }
    relay_start();
    const sj_voice_scene *mirror = sj_voice_relay_scene(realm.relay);
    for (int step = 0; step < 900; step++) {
        for (uint32_t id = 0; id < SJ_VOICE_RELAY_PLAYERS && step % 5 == 0 && step < 400; id++)
            game_place(g, id, (float)step, id << 16);
        realm_run(STEP_MS);
    }
    assert_in_range(g->most_in_an_update, 128, 256);
    assert_int_equal(g->events[SJ_VOICE_EVENT_NEW_TOKEN], SJ_VOICE_RELAY_PLAYERS);
    assert_true(g->sent[SJ_TAG_CENSUS] >= 4);
    for (uint32_t id = 0; id < SJ_VOICE_RELAY_PLAYERS; id++)
        assert_true(sj_scene_mutes(mirror, 3, id) && sj_voice_scene_is_member(mirror, 4, id));
    assert_mirrored(g);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_AND_WITHOUT_SECRET(without_loss_every_change_is_there_after_the_next_update),
        WITH_AND_WITHOUT_SECRET(after_loss_in_both_directions_the_scenes_become_equal),
        REALM_TEST(a_lost_removal_does_not_pass_a_session_to_the_next_holder_of_the_id),
        REALM_TEST(worlds_are_apart_unless_all_32_bits_are_equal),
        REALM_TEST(channels_32_apart_are_keyed_separately),
        REALM_TEST(each_start_and_press_is_ended_whatever_ends_it),
        REALM_TEST(an_update_sends_at_most_256_orders_however_large_the_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
