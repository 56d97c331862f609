/* A router's lifetime, its players, its timers, and how it follows the scene. */
#include "voice/router/router.h"

#include "base/clock.h"
#include "base/memory.h"
#include "voice/router/nearby.h"
#include "voice/wire/sound.h"

#define DEFAULT_PLAYERS 1000
/* The next id, with the speakerphone bit, would be SJ_VOICE_NONE. */
#define MOST_PLAYERS 0x7fff
#define SWEEP_SPAN (100 * SJ_MILLISECOND)
#define NAMES_PER_SWEEP 2048

void sj_router_raise(sj_voice_router *router, sj_voice_event_kind kind, uint32_t player,
                     uint32_t channel)
{
    sj_voice_event event = {kind, player, channel};
    sj_voice_events_push(&router->events, event);
    if (router->hooks.event) router->hooks.event(router->hooks.context, &event);
}

static void stop_talking(sj_voice_router *router, sj_ear *ear)
{
    if (ear->talking)
        sj_router_raise(router, SJ_VOICE_EVENT_STOPPED_TALKING, ear->player, SJ_VOICE_NONE);
    ear->talking = false;
}

void sj_router_lose(sj_voice_router *router, uint32_t player)
{
    sj_ear *ear = router->stations[player].ear;
    if (!ear) return;
    stop_talking(router, ear);
    sj_mixer_forget(router, ear);
    sj_nearby_forget(router, player);
    uint16_t last = router->reachable[--router->reachable_count];
    router->reachable[ear->place] = last;
    router->stations[last].ear->place = ear->place;
    router->stations[player].ear = NULL;
    sj_release(&router->scene.allocator, ear, sizeof *ear);
}

bool sj_router_reach(sj_voice_router *router, uint32_t player)
{
    sj_ear *ear = sj_allocate_zeroed(&router->scene.allocator, 1, sizeof *ear);
    if (!ear) return false;
    sj_router_lose(router, player);
    ear->player = (uint16_t)player;
    ear->place = (uint16_t)router->reachable_count++;
    ear->limits_at = router->hooks.tells_limits ? SJ_NEVER : 0;
    router->reachable[ear->place] = ear->player;
    router->stations[player].ear = ear;
    sj_notices_catch_up(router, ear, &(uint32_t){NAMES_PER_SWEEP});
    return true;
}

static void follow_position(sj_voice_router *router, uint32_t player)
{
    const sj_voice_position *position = &router->scene.players[player].position;
    float angle = position->heading * (float)(SJ_PI / 180);
    router->stations[player].right_x = cosf(angle);
    router->stations[player].right_y = sinf(angle);
    if (position->size)
        sj_grid_put(&router->grid, player, position);
    else
        sj_grid_remove(&router->grid, player);
}

static void follow_departure(sj_voice_router *router, uint32_t player)
{
    if (router->hooks.removed) router->hooks.removed(router->hooks.context, player);
    router->stations[player].awaits_memory = false;
    sj_router_lose(router, player);
    sj_grid_remove(&router->grid, player);
    sj_notices_gone(router, player);
}

static void follow(sj_voice_scene *scene, const sj_change *change)
{
    sj_voice_router *router = (sj_voice_router *)scene;
    switch (change->kind) {
    case SJ_CHANGE_POSITION: follow_position(router, change->player); break;
    case SJ_CHANGE_NAME: sj_notices_name(router, change->player); break;
    case SJ_CHANGE_PLAYER_GOING: follow_departure(router, change->player); break;
    default: sj_mixer_follow(router, change); break;
    }
}

static void apply_settings(sj_voice_router *router)
{
    const sj_voice_settings *s = &router->settings;
    float side =
        fmaxf(fmaxf(s->range_whisper, s->range_normal), fmaxf(s->range_shout, s->range_limit));
    sj_mixer_tune(&router->mixer, s);
    sj_grid_clear(&router->grid, side);
    for (uint32_t id = 0; id < router->scene.max_players; id++)
        if (router->scene.players[id].position.size) follow_position(router, id);
}

sj_result sj_voice_router_configure(sj_voice_router *router, const sj_voice_settings *settings,
                                    sj_error *error)
{
    sj_result result = sj_scene_check((sj_voice_scene *)router);
    if (result != SJ_OK) return sj_fail(error, result, "%s", sj_result_text(result));
    sj_wire_limits old = sj_settings_limits(&router->settings);
    result = sj_settings_load(&router->settings, settings, error);
    if (result != SJ_OK) return result;
    apply_settings(router);

    sj_wire_limits limits = sj_settings_limits(&router->settings);
    if (limits.detection_allowed == old.detection_allowed && limits.bitrate == old.bitrate &&
        limits.detection_preferred == old.detection_preferred &&
        limits.max_streams == old.max_streams)
        return SJ_OK;
    for (uint32_t i = 0; i < router->reachable_count; i++) {
        sj_ear *ear = router->stations[router->reachable[i]].ear;
        ear->limits_sent = 0;
        sj_notices_limits(router, ear);
    }
    return SJ_OK;
}

static void deliver_by_callback(void *context, uint32_t player, const sj_wire *wire)
{
    sj_voice_router *router = context;
    sj_voice_packet packet;
    if (!router->send) return;
    packet.size = (uint32_t)sj_wire_write(wire, packet.data);
    router->scene.busy++;
    router->send(router->scene.context, player, &packet);
    router->scene.busy--;
}

static sj_result load_config(sj_voice_router_config *out, const sj_voice_router_config *in,
                             sj_error *error)
{
    *out = (sj_voice_router_config){0};
    sj_result result = SJ_OK;
    if (in)
        result = sj_struct_load(out, sizeof *out, in, in->size,
                                SJ_SIZE_THROUGH(sj_voice_router_config, send),
                                "sj_voice_router_config", error);
    if (result == SJ_OK && out->max_players > MOST_PLAYERS)
        return sj_fail(error, SJ_ERR_CONFIG, "max_players: must be at most %d, not %lu",
                       MOST_PLAYERS, (unsigned long)out->max_players);
    if (out->max_players == 0) out->max_players = DEFAULT_PLAYERS;
    return result;
}

static bool allocate_tables(sj_voice_router *router)
{
    const sj_allocator *allocator = &router->scene.allocator;
    uint32_t players = router->scene.max_players;
    router->stations = sj_allocate_zeroed(allocator, players, sizeof *router->stations);
    router->reachable = sj_allocate_zeroed(allocator, players, sizeof *router->reachable);
    router->found = sj_allocate_zeroed(allocator, players, sizeof *router->found);
    return router->stations && router->reachable && router->found &&
           sj_scene_init(&router->scene) && sj_grid_init(&router->grid, allocator, players);
}

sj_result sj_voice_router_create(const sj_voice_router_config *config, sj_voice_router **router,
                                 sj_error *error)
{
    if (!router) return sj_fail(error, SJ_ERR_ARGUMENT, "router: must not be NULL");
    *router = NULL;
    sj_voice_router_config loaded;
    sj_voice_settings settings;
    sj_allocator allocator;
    sj_result result = load_config(&loaded, config, error);
    if (result == SJ_OK) result = sj_settings_load(&settings, loaded.settings, error);
    if (result == SJ_OK) result = sj_allocator_load(&allocator, loaded.allocator, error);
    if (result != SJ_OK) return result;

    sj_voice_router *made = sj_allocate_zeroed(&allocator, 1, sizeof *made);
    if (!made) return sj_fail(error, SJ_ERR_MEMORY, "out of memory");
    made->scene = (sj_voice_scene){.allocator = allocator,
                                   .log = loaded.log,
                                   .context = loaded.context,
                                   .max_players = loaded.max_players,
                                   .channel_size = sizeof(sj_bus),
                                   .member_size = sizeof(sj_seat),
                                   .changed = follow};
    made->settings = settings;
    made->hooks = (sj_router_hooks){.context = made, .deliver = deliver_by_callback};
    made->occlusion = loaded.occlusion;
    made->send = loaded.send;
    if (!allocate_tables(made)) {
        sj_voice_router_destroy(made);
        return sj_fail(error, SJ_ERR_MEMORY, "out of memory");
    }
    apply_settings(made);
    *router = made;
    return SJ_OK;
}

void sj_voice_router_destroy(sj_voice_router *router)
{
    if (sj_scene_check((sj_voice_scene *)router) != SJ_OK) return;
    const sj_allocator *allocator = &router->scene.allocator;
    uint32_t players = router->scene.max_players;
    router->hooks.event = NULL;
    while (router->reachable_count) {
        /* Every listener is going too, so none need be searched for this player. */
        router->stations[router->reachable[0]].known = false;
        sj_router_lose(router, router->reachable[0]);
    }
    sj_scene_free(&router->scene);
    sj_mixer_free(router);
    sj_grid_free(&router->grid, allocator);
    sj_release(allocator, router->attached.generations, players * sizeof(uint32_t));
    sj_release(allocator, router->stations, players * sizeof *router->stations);
    sj_release(allocator, router->reachable, players * sizeof *router->reachable);
    sj_release(allocator, router->found, players * sizeof *router->found);
    sj_release(allocator, router, sizeof *router);
}

sj_result sj_voice_router_connect(sj_voice_router *router, uint32_t player)
{
    sj_result result = sj_scene_check_player((sj_voice_scene *)router, player);
    if (result != SJ_OK) return result;
    if (!sj_router_reach(router, player)) return SJ_ERR_MEMORY;
    sj_scene_touch(&router->scene, player);
    return SJ_OK;
}

static void reach_those_who_wait(sj_voice_router *router)
{
    for (uint32_t player = 0; player < router->scene.max_players; player++) {
        if (router->stations[player].awaits_memory && !sj_router_reach(router, player)) return;
        router->stations[player].awaits_memory = false;
    }
    router->some_await_memory = false;
}

static void sweep(sj_voice_router *router, uint64_t now)
{
    if (router->some_await_memory) reach_those_who_wait(router);
    uint32_t budget = NAMES_PER_SWEEP, first = router->first_served;
    for (uint32_t i = 0; i < router->reachable_count; i++) {
        uint32_t place = (first + i) % router->reachable_count;
        sj_ear *ear = router->stations[router->reachable[place]].ear;
        if (budget > 0) router->first_served = place;
        if (now - ear->spoke_at >= router->settings.talk_timeout_ms * SJ_MILLISECOND)
            stop_talking(router, ear);
        sj_notices_catch_up(router, ear, &budget);
    }
    sj_mixer_trim(router);
    router->sweep_at = now + SWEEP_SPAN;
}

sj_result sj_voice_router_update(sj_voice_router *router, uint64_t now)
{
    sj_result result = sj_scene_check((sj_voice_scene *)router);
    if (result != SJ_OK) return result;
    now = sj_scene_advance(&router->scene, now);
    sj_mixer_run(router);
    if (now >= router->sweep_at) sweep(router, now);
    return SJ_OK;
}

uint64_t sj_voice_router_deadline(const sj_voice_router *router)
{
    return router ? sj_min(router->sweep_at, sj_mixer_deadline(&router->mixer)) : 0;
}

sj_voice_scene *sj_voice_router_scene(sj_voice_router *router)
{
    return (sj_voice_scene *)router;
}

const sj_voice_event *sj_voice_router_poll(sj_voice_router *router)
{
    if (sj_scene_check((sj_voice_scene *)router) != SJ_OK) return NULL;
    return sj_voice_events_pop(&router->events);
}

uint64_t sj_voice_router_counter(const sj_voice_router *router, sj_voice_counter counter)
{
    return router && (unsigned)counter < SJ_VOICE_COUNTER_LIMIT ? router->counters[counter] : 0;
}
