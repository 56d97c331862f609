/*
 * The inside of sj_voice_scene: plain records, and an owner who is told of each change. The owner
 * may keep more beside a channel or a membership, in a struct that starts with it.
 */
#ifndef SJ_VOICE_SCENE_SCENE_H
#define SJ_VOICE_SCENE_SCENE_H

#include "base/report.h"
#include "voice/wire/stall.h"

#include <sanjuro/voice/scene.h>

/*
 * Each record bears the stamp that was in force when it was last set, so that what a game server no
 * longer mentions can be swept away. Zero is no record.
 */
#define SJ_STAMP_LOCAL 1 /* set by the program that holds the scene, and never swept */

typedef struct sj_scene_channel {
    struct sj_member *members;
    uint32_t member_count;
    uint16_t id;
    uint8_t filter, priority, stamp;
} sj_scene_channel;

typedef enum sj_key {
    SJ_KEY_BY_MASK = 0,
    SJ_KEY_UP = 1,
    SJ_KEY_DOWN = 2
} sj_key;

typedef struct sj_member {
    struct sj_member *next_of_player, *next_in_channel, **link_in_channel;
    sj_scene_channel *channel;
    uint16_t player;
    uint8_t key, stamp;
} sj_member;

typedef struct sj_scene_player {
    sj_voice_position position; /* its size is 0 until there is one */
    float distance;
    uint8_t stamp, flags, range, policy;
    bool has_policy, speakerphone, transmitting;
    uint32_t mask; /* of channel ids modulo 32, or 0 for all */
    float duck_level;
    uint8_t *mutes; /* stamps by speaker, or NULL */
    sj_member *memberships;
    char name[SJ_VOICE_NAME_SIZE];
} sj_scene_player;

typedef enum sj_change_kind {
    SJ_CHANGE_POSITION,
    SJ_CHANGE_META, /* flags or range */
    SJ_CHANGE_NAME,
    SJ_CHANGE_PAIR,
    SJ_CHANGE_POLICY,
    SJ_CHANGE_SPEAKERPHONE,
    SJ_CHANGE_KEYS,
    SJ_CHANGE_CHANNEL,
    SJ_CHANGE_JOINED,
    /* These are told before the record goes. Its memberships have gone by then. */
    SJ_CHANGE_LEAVING,
    SJ_CHANGE_PLAYER_GOING,
    SJ_CHANGE_CHANNEL_GOING
} sj_change_kind;

typedef struct sj_change {
    sj_change_kind kind;
    uint32_t player, speaker;
    sj_scene_channel *channel;
    sj_member *member;
} sj_change;

struct sj_voice_scene {
    sj_allocator allocator;
    sj_report report;
    sj_log_gate argument_gate;
    sj_log_fn log;
    void *context;
    uint64_t now;
    sj_stall stall;
    uint32_t busy; /* above 0 while the application's code runs, which must change nothing */
    uint8_t stamp;

    sj_scene_player *players;
    uint32_t max_players;
    sj_scene_channel **channels; /* by id */
    uint32_t channel_room, channel_count;

    size_t channel_size, member_size;
    void (*changed)(sj_voice_scene *scene, const sj_change *change);
};

/*
 * `scene` never moves, and is zero but for `allocator`, `log`, `context`, `max_players` and the
 * last three fields. Free it even if this fails.
 */
bool sj_scene_init(sj_voice_scene *scene);

/* Tells the owner of each channel and membership as it goes. */
void sj_scene_free(sj_voice_scene *scene);

void sj_scene_set_log(sj_voice_scene *scene, sj_log_fn log, void *context);

/* Time never runs back, and never comes near SJ_NEVER. */
uint64_t sj_scene_advance(sj_voice_scene *scene, uint64_t now);

/* The check at the top of each public call that changes a scene or its owner. */
static inline sj_result sj_scene_check(const sj_voice_scene *scene)
{
    return !scene ? SJ_ERR_ARGUMENT : scene->busy ? SJ_ERR_STATE : SJ_OK;
}

/* That, and the range of `player`. */
sj_result sj_scene_check_player(sj_voice_scene *scene, uint32_t player);

/* Logs that `what` must be within `range`, and gives SJ_ERR_ARGUMENT. */
sj_result sj_scene_refuse(sj_voice_scene *scene, const char *what, double value, const char *range);

/* Adds the player if need be, and stamps them. */
sj_scene_player *sj_scene_touch(sj_voice_scene *scene, uint32_t player);

static inline sj_scene_channel *sj_scene_channel_at(const sj_voice_scene *scene, uint32_t id)
{
    return id < scene->channel_room ? scene->channels[id] : NULL;
}

sj_member *sj_scene_member(const sj_voice_scene *scene, uint32_t player, uint32_t channel);
/* As sj_voice_scene_join(), setting the key at the same moment unless it is SJ_KEY_BY_MASK. */
sj_result sj_scene_join(sj_voice_scene *scene, uint32_t player, uint32_t channel, sj_key key);
void sj_scene_drop_member(sj_voice_scene *scene, sj_member *member);

/* VoiceChat v2's way to press keys, for the memberships that have no key of their own. */
sj_result sj_scene_set_mask(sj_voice_scene *scene, uint32_t player, bool on, uint32_t mask);

/* The same, once every membership has given up its own key. */
sj_result sj_scene_transmit_by_mask(sj_voice_scene *scene, uint32_t player, bool on, uint32_t mask);

static inline bool sj_member_transmits(const sj_voice_scene *scene, const sj_member *member)
{
    const sj_scene_player *player = &scene->players[member->player];
    if (member->key != SJ_KEY_BY_MASK) return member->key == SJ_KEY_DOWN;
    return player->transmitting && (!player->mask || player->mask >> member->channel->id % 32 & 1);
}

/* Whether what the member says goes to the channel. */
static inline bool sj_member_is_open(const sj_voice_scene *scene, const sj_member *member)
{
    return !(scene->players[member->player].flags & SJ_VOICE_MUTED) &&
           member->channel->filter != SJ_VOICE_SILENT && sj_member_transmits(scene, member);
}

static inline bool sj_scene_mutes(const sj_voice_scene *scene, uint32_t listener, uint32_t speaker)
{
    const uint8_t *mutes = scene->players[listener].mutes;
    return mutes && mutes[speaker];
}

#endif
