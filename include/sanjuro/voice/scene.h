/**
 * What the game says about its players and channels. A scene belongs to the router, relay or link
 * that gave it out, and lasts as long.
 *
 * Player ids are below the owner's `max_players`; any call that names one adds that player. Channel
 * ids are yours to choose, below SJ_VOICE_NONE. Each function that returns a result can fail with
 * these, and then changes nothing, except as sj_voice_scene_set_position() says:
 *
 * - SJ_ERR_ARGUMENT  An id or value is out of range, or not a finite number. The log says which.
 * - SJ_ERR_GONE      There is no such channel.
 * - SJ_ERR_STATE     It was called from one of the owner's callbacks.
 * - SJ_ERR_MEMORY
 */
#ifndef SANJURO_VOICE_SCENE_H
#define SANJURO_VOICE_SCENE_H

#include "packet.h"
#include "settings.h"

SJ_BEGIN_DECLS

typedef struct sj_voice_scene sj_voice_scene;

/** Values of sj_voice_position.vehicle. */
enum {
    SJ_VOICE_ON_FOOT = 0,
    SJ_VOICE_OPEN_VEHICLE = 1,
    SJ_VOICE_CLOSED_VEHICLE = 2
};

/** Bits of sj_voice_position.flags. */
enum {
    /** `heading` is not known. Voices are then panned along x, as VoiceChat v2 does. */
    SJ_VOICE_NO_HEADING = 1,
    /** The player has no position, as at first. The other fields are ignored. */
    SJ_VOICE_NOWHERE = 2
};

typedef struct sj_voice_position {
    uint32_t size;
    uint32_t flags;
    /** East, north and up; each within a billion of zero. */
    float x, y, z;
    /** Where the player faces, in degrees anticlockwise from north: 90 is west. */
    float heading;
    /** Players hear each other nearby only if both of these are equal. */
    uint32_t interior, world;
    uint32_t vehicle;
    /** Those with the same one, other than 0, are not muffled to each other. */
    uint32_t vehicle_id;
} sj_voice_position;

/**
 * A player with no position neither hears nor is heard nearby. One whose position is refused has
 * none afterwards: a client that reports nonsense must not go on listening where it last was.
 */
SJ_API sj_result sj_voice_scene_set_position(sj_voice_scene *scene, uint32_t player,
                                             const sj_voice_position *position);

/** Bits for sj_voice_scene_set_flags(). A new player has none. */
enum {
    SJ_VOICE_MUTED = 1,    /**< Heard by nobody, anywhere. */
    SJ_VOICE_DEAFENED = 2, /**< Sent no sound. */
    SJ_VOICE_DEAD = 4,     /**< Not heard nearby, unless a spectator: see SJ_VOICE_DEAD_TALK. */
    SJ_VOICE_SPECTATOR = 8 /**< See SJ_VOICE_SPECTATORS_HEARD. */
};

/** Replaces all of the player's flags. */
SJ_API sj_result sj_voice_scene_set_flags(sj_voice_scene *scene, uint32_t player, uint32_t flags);

typedef enum sj_voice_range SJ_INT_ {
    SJ_VOICE_WHISPER = 0,
    SJ_VOICE_NORMAL = 1,
    SJ_VOICE_SHOUT = 2
} sj_voice_range;

/** How far this player's voice carries. A `distance` above 0 takes the place of `range`, up to the
 * settings' `range_limit`. */
SJ_API sj_result sj_voice_scene_set_range(sj_voice_scene *scene, uint32_t player,
                                          sj_voice_range range, float distance);

/** Tells every client what to call this player. A long name is cut between characters. */
SJ_API sj_result sj_voice_scene_set_name(sj_voice_scene *scene, uint32_t player, const char *name);

/** Stops `listener` from hearing `speaker`, but not the reverse, until either is removed. */
SJ_API sj_result sj_voice_scene_mute_pair(sj_voice_scene *scene, uint32_t listener,
                                          uint32_t speaker, bool muted);

/** `duck_level` is 0 to 1. What is heard nearby is never ducked. */
SJ_API sj_result sj_voice_scene_set_policy(sj_voice_scene *scene, uint32_t player,
                                           sj_voice_policy policy, float duck_level);

/** Lets those near the player hear the player's channels, unless they are members themselves. */
SJ_API sj_result sj_voice_scene_set_speakerphone(sj_voice_scene *scene, uint32_t player, bool on);

/** Forgets all about the player and cuts them off at once, so that the id can be used again. */
SJ_API sj_result sj_voice_scene_remove_player(sj_voice_scene *scene, uint32_t player);

typedef enum sj_voice_filter SJ_INT_ {
    SJ_VOICE_SILENT = 0, /**< The channel has members, but carries nothing. */
    SJ_VOICE_RADIO = 1,
    SJ_VOICE_PHONE = 2
} sj_voice_filter;

/**
 * Adds a channel, or changes one and keeps its members. `priority` is 0 to 255. Channels ignore
 * distance, interiors and worlds. One who shares several with a speaker hears the highest only.
 */
SJ_API sj_result sj_voice_scene_set_channel(sj_voice_scene *scene, uint32_t channel,
                                            sj_voice_filter filter, uint32_t priority);
SJ_API sj_result sj_voice_scene_remove_channel(sj_voice_scene *scene, uint32_t channel);

/** Members hear a channel. Joining twice, or leaving without having joined, does nothing. */
SJ_API sj_result sj_voice_scene_join(sj_voice_scene *scene, uint32_t player, uint32_t channel);
SJ_API sj_result sj_voice_scene_leave(sj_voice_scene *scene, uint32_t player, uint32_t channel);

/** For sj_voice_scene_transmit(): every channel that the player is in, or joins later. */
#define SJ_VOICE_ALL_CHANNELS 0x10000U

/**
 * Presses or releases the player's key on a channel: while it is down, what they say goes there as
 * well as to those nearby. SJ_ERR_GONE if they are not a member.
 */
SJ_API sj_result sj_voice_scene_transmit(sj_voice_scene *scene, uint32_t player, uint32_t channel,
                                         bool on);

SJ_API bool sj_voice_scene_has_channel(const sj_voice_scene *scene, uint32_t channel);
SJ_API bool sj_voice_scene_is_member(const sj_voice_scene *scene, uint32_t player,
                                     uint32_t channel);

/** Writes up to `room` of a channel's members, in no set order, and returns how many it has. */
SJ_API uint32_t sj_voice_scene_members(const sj_voice_scene *scene, uint32_t channel,
                                       uint32_t *players, uint32_t room);

/** Ignore kinds that you do not know: later releases may add some. */
typedef enum sj_voice_event_kind SJ_INT_ {
    /** Whether or not anyone hears it. Each start is followed by a stop. */
    SJ_VOICE_EVENT_STARTED_TALKING = 1,
    SJ_VOICE_EVENT_STOPPED_TALKING = 2,
    /** The player can now be heard on a radio `channel`, or no longer can. */
    SJ_VOICE_EVENT_KEY_DOWN = 3,
    SJ_VOICE_EVENT_KEY_UP = 4,
    /** With a relay: the player's client has proved its token, or its session has ended. */
    SJ_VOICE_EVENT_CONNECTED = 5,
    SJ_VOICE_EVENT_DISCONNECTED = 6,
    /** With a relay: the player has no session and no usable token. Admit them again. */
    SJ_VOICE_EVENT_NEEDS_TOKEN = 7,
    /** With a link, in place of that: sj_voice_link_token() has one to hand to the player. */
    SJ_VOICE_EVENT_NEW_TOKEN = 8
} sj_voice_event_kind;

/** Allocated by the library. The newest 4096 are kept, so a game need not poll them. */
typedef struct sj_voice_event {
    sj_voice_event_kind kind;
    uint32_t player;
    uint32_t channel; /**< Or SJ_VOICE_NONE. */
} sj_voice_event;

SJ_END_DECLS

#endif
