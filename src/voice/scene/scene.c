/* A scene's lifetime, and its players. */
#include "voice/scene/scene.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

#define FARTHEST 1e9F
#define ALL_FLAGS (SJ_VOICE_MUTED | SJ_VOICE_DEAFENED | SJ_VOICE_DEAD | SJ_VOICE_SPECTATOR)

static void write_log(void *context, sj_log_level level, const char *line)
{
    sj_voice_scene *scene = context;
    scene->busy++;
    scene->log(scene->context, level, line);
    scene->busy--;
}

void sj_scene_set_log(sj_voice_scene *scene, sj_log_fn log, void *context)
{
    scene->log = log;
    scene->context = context;
    scene->report.log = log ? write_log : NULL;
    scene->report.context = scene;
}

uint64_t sj_scene_advance(sj_voice_scene *scene, uint64_t now)
{
    sj_stall_note(&scene->stall, now);
    return scene->now = sj_clamp(now, scene->now, SJ_NEVER - 1000000 * SJ_SECOND);
}

bool sj_scene_init(sj_voice_scene *scene)
{
    sj_scene_set_log(scene, scene->log, scene->context);
    scene->stamp = SJ_STAMP_LOCAL;
    scene->players =
        sj_allocate_zeroed(&scene->allocator, scene->max_players, sizeof *scene->players);
    return scene->players != NULL;
}

void sj_scene_free(sj_voice_scene *scene)
{
    const sj_allocator *allocator = &scene->allocator;
    for (uint32_t id = 0; id < scene->channel_room; id++)
        if (scene->channels[id]) sj_voice_scene_remove_channel(scene, id);
    for (uint32_t id = 0; scene->players && id < scene->max_players; id++)
        sj_release(allocator, scene->players[id].mutes, scene->max_players);
    sj_release(allocator, scene->channels, scene->channel_room * sizeof(sj_scene_channel *));
    sj_release(allocator, scene->players, scene->max_players * sizeof *scene->players);
}

sj_result sj_scene_refuse(sj_voice_scene *scene, const char *what, double value, const char *range)
{
    sj_log_gated(&scene->report, &scene->argument_gate, scene->now, SJ_LOG_WARNING,
                 "voice: %s must be %s, not %.10g", what, range, value);
    return SJ_ERR_ARGUMENT;
}

sj_result sj_scene_check_player(sj_voice_scene *scene, uint32_t player)
{
    sj_result result = sj_scene_check(scene);
    if (result != SJ_OK || player < scene->max_players) return result;
    sj_log_gated(&scene->report, &scene->argument_gate, scene->now, SJ_LOG_WARNING,
                 "voice: a player id must be below %lu, not %lu", (unsigned long)scene->max_players,
                 (unsigned long)player);
    return SJ_ERR_ARGUMENT;
}

sj_scene_player *sj_scene_touch(sj_voice_scene *scene, uint32_t player)
{
    sj_scene_player *record = &scene->players[player];
    if (!record->stamp) record->range = SJ_VOICE_NORMAL;
    record->stamp = scene->stamp;
    return record;
}

static sj_result tell(sj_voice_scene *scene, sj_change_kind kind, uint32_t player)
{
    scene->changed(scene, &(sj_change){.kind = kind, .player = player});
    return SJ_OK;
}

static sj_result check_position(sj_voice_scene *scene, const sj_voice_position *position)
{
    const float numbers[] = {position->x, position->y, position->z, position->heading};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (!(fabsf(numbers[i]) <= FARTHEST))
            return sj_scene_refuse(scene, i < 3 ? "a coordinate" : "a heading", (double)numbers[i],
                                   "within a billion of zero");
    if (position->flags & ~(uint32_t)SJ_VOICE_NO_HEADING)
        return sj_scene_refuse(scene, "a position's flags", position->flags, "0 to 2");
    if (position->vehicle > SJ_VOICE_CLOSED_VEHICLE)
        return sj_scene_refuse(scene, "a kind of vehicle", position->vehicle, "0 to 2");
    return SJ_OK;
}

sj_result sj_voice_scene_set_position(sj_voice_scene *scene, uint32_t player,
                                      const sj_voice_position *position)
{
    sj_voice_position loaded;
    sj_result result = position ? sj_scene_check_player(scene, player) : SJ_ERR_ARGUMENT;
    if (result != SJ_OK) return result;
    if (sj_struct_load(&loaded, sizeof loaded, position, position->size,
                       SJ_SIZE_THROUGH(sj_voice_position, vehicle_id), "", NULL) != SJ_OK)
        return sj_scene_refuse(scene, "a position's size", position->size,
                               "sizeof(sj_voice_position)");
    if (loaded.flags != SJ_VOICE_NOWHERE) result = check_position(scene, &loaded);
    if (result != SJ_OK || loaded.flags == SJ_VOICE_NOWHERE) loaded = (sj_voice_position){0};
    sj_scene_touch(scene, player)->position = loaded;
    tell(scene, SJ_CHANGE_POSITION, player);
    return result;
}

sj_result sj_voice_scene_set_flags(sj_voice_scene *scene, uint32_t player, uint32_t flags)
{
    sj_result result = sj_scene_check_player(scene, player);
    if (result != SJ_OK) return result;
    if (flags > ALL_FLAGS) return sj_scene_refuse(scene, "a player's flags", flags, "0 to 15");
    sj_scene_touch(scene, player)->flags = (uint8_t)flags;
    return tell(scene, SJ_CHANGE_META, player);
}

sj_result sj_voice_scene_set_range(sj_voice_scene *scene, uint32_t player, sj_voice_range range,
                                   float distance)
{
    sj_result result = sj_scene_check_player(scene, player);
    if (result != SJ_OK) return result;
    if ((unsigned)range > SJ_VOICE_SHOUT) return sj_scene_refuse(scene, "a range", range, "0 to 2");
    if (!isfinite(distance))
        return sj_scene_refuse(scene, "a distance", (double)distance, "finite");
    sj_scene_player *record = sj_scene_touch(scene, player);
    record->range = (uint8_t)range;
    record->distance = distance > 0 ? distance : 0;
    return tell(scene, SJ_CHANGE_META, player);
}

sj_result sj_voice_scene_set_name(sj_voice_scene *scene, uint32_t player, const char *name)
{
    sj_result result = name ? sj_scene_check_player(scene, player) : SJ_ERR_ARGUMENT;
    if (result != SJ_OK) return result;
    char padded[SJ_VOICE_NAME_SIZE] = {0};
    size_t length = 0;
    while (length < sizeof padded - 1 && name[length])
        length++;
    while (length > 0 && (unsigned char)name[length] >> 6 == 2)
        length--;
    memcpy(padded, name, length);

    sj_scene_player *record = sj_scene_touch(scene, player);
    if (memcmp(record->name, padded, sizeof padded) == 0) return SJ_OK;
    memcpy(record->name, padded, sizeof padded);
    return tell(scene, SJ_CHANGE_NAME, player);
}

sj_result sj_voice_scene_mute_pair(sj_voice_scene *scene, uint32_t listener, uint32_t speaker,
                                   bool muted)
{
    sj_result result = sj_scene_check_player(scene, listener);
    if (result == SJ_OK) result = sj_scene_check_player(scene, speaker);
    if (result != SJ_OK) return result;
    uint8_t **mutes = &scene->players[listener].mutes;
    if (muted && !*mutes) *mutes = sj_allocate_zeroed(&scene->allocator, scene->max_players, 1);
    if (muted && !*mutes) return SJ_ERR_MEMORY;
    sj_scene_touch(scene, listener);
    if (*mutes) (*mutes)[speaker] = muted ? scene->stamp : 0;
    scene->changed(scene,
                   &(sj_change){.kind = SJ_CHANGE_PAIR, .player = listener, .speaker = speaker});
    return SJ_OK;
}

sj_result sj_voice_scene_set_policy(sj_voice_scene *scene, uint32_t player, sj_voice_policy policy,
                                    float duck_level)
{
    sj_result result = sj_scene_check_player(scene, player);
    if (result != SJ_OK) return result;
    if ((unsigned)policy > SJ_VOICE_EXCLUSIVE)
        return sj_scene_refuse(scene, "a policy", policy, "0 to 2");
    if (!(duck_level >= 0 && duck_level <= 1))
        return sj_scene_refuse(scene, "a duck level", (double)duck_level, "0 to 1");
    sj_scene_player *record = sj_scene_touch(scene, player);
    record->has_policy = true;
    record->policy = (uint8_t)policy;
    record->duck_level = duck_level;
    return tell(scene, SJ_CHANGE_POLICY, player);
}

sj_result sj_voice_scene_set_speakerphone(sj_voice_scene *scene, uint32_t player, bool on)
{
    sj_result result = sj_scene_check_player(scene, player);
    if (result != SJ_OK) return result;
    sj_scene_touch(scene, player)->speakerphone = on;
    return tell(scene, SJ_CHANGE_SPEAKERPHONE, player);
}

sj_result sj_voice_scene_remove_player(sj_voice_scene *scene, uint32_t player)
{
    sj_result result = sj_scene_check_player(scene, player);
    if (result != SJ_OK) return result;
    sj_scene_player *record = &scene->players[player];
    while (record->memberships)
        sj_scene_drop_member(scene, record->memberships);
    tell(scene, SJ_CHANGE_PLAYER_GOING, player);
    sj_release(&scene->allocator, record->mutes, scene->max_players);
    memset(record, 0, sizeof *record);
    for (uint32_t listener = 0; listener < scene->max_players; listener++)
        if (scene->players[listener].mutes) scene->players[listener].mutes[player] = 0;
    return SJ_OK;
}
