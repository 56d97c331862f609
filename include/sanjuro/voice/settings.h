/** The rules by which a router decides who hears whom, and how. */
#ifndef SANJURO_VOICE_SETTINGS_H
#define SANJURO_VOICE_SETTINGS_H

#include "../core.h"

SJ_BEGIN_DECLS

/** Bits of sj_voice_settings.options. Those marked "on" are set by default. */
enum {
    /** On. Closed vehicles muffle. */
    SJ_VOICE_VEHICLES_MUFFLE = 1,
    /** On. Players may use voice detection. A modified client can claim push-to-talk instead. */
    SJ_VOICE_ALLOW_DETECTION = 2,
    /** Players who have chosen no mode use voice detection, and not push-to-talk. */
    SJ_VOICE_PREFER_DETECTION = 4,
    /** On. Keying and releasing a radio beeps for its other members. */
    SJ_VOICE_BEEPS = 8,
    /** On. Two voices at once on a radio are garbled. */
    SJ_VOICE_GARBLE = 16,
    /** On. A voice that is heard well nearby is left out of that listener's channels. */
    SJ_VOICE_NO_DOUBLE_PLAY = 32,
    /** On. sj_voice_scene_set_speakerphone() has its effect. */
    SJ_VOICE_SPEAKERPHONES = 64,
    /** The dead are heard nearby. On channels they always are. */
    SJ_VOICE_DEAD_TALK = 128,
    /** On. Spectators are heard nearby by everyone, and not only by other spectators. */
    SJ_VOICE_SPECTATORS_HEARD = 256,
    /** sj_voice_scene_mute_pair() silences channels too, and not only what is heard nearby. */
    SJ_VOICE_PAIR_MUTES_CHANNELS = 512
};

/** What happens to a player's channels while one of higher priority has sound. */
typedef enum sj_voice_policy SJ_INT_ {
    SJ_VOICE_MIX = 0,      /**< Nothing. */
    SJ_VOICE_DUCK = 1,     /**< They play at the duck level. */
    SJ_VOICE_EXCLUSIVE = 2 /**< They are not sent. */
} sj_voice_policy;

/**
 * Zero is a useful value for many of these, so unlike a config this starts from
 * sj_voice_settings_init(). Distances are in the game's units; the defaults suit metres.
 */
typedef struct sj_voice_settings {
    uint32_t size;
    uint32_t options;
    /** How far a voice carries: 0.5 to 100,000. Default 8, 18 and 40. */
    float range_whisper, range_normal, range_shout;
    /** Caps the `distance` of sj_voice_scene_set_range(). Default 0, which is `range_shout`. */
    float range_limit;
    /** Volume is (1 - distance / range) to this power: 0.2 to 8. Default 2. */
    float falloff;
    /** How far to the side a voice can be: 0 to 1. Default 0.8. */
    float pan_strength;
    /** The volume left through a closed vehicle: 0 to 1. Default 0.45. */
    float vehicle_gain;
    /** Players with no `vehicle_id` share a closed vehicle if nearer than this. Default 2.5. */
    float same_vehicle_distance;
    /** A player is sent the loudest so many voices nearby: up to 64, or 0 for all. Default 8. */
    uint32_t nearest;
    /** The most nearby voices that a client is to decode: 1 to 32. Default 8. */
    uint32_t max_streams;
    /** Of channels, and the most that clients are to use: 6000 to 64,000 bit/s. Default 24,000. */
    uint32_t bitrate;
    /** Larger Opus frames are dropped: 40 to 1276 bytes. Default 1276. */
    uint32_t max_frame_size;
    /** The silence after which a player has stopped talking: 100 to 10,000. Default 500. */
    uint32_t talk_timeout_ms;
    /** A radio's band: 20 to 8000 and 100 to 20,000 Hz. Default 300 and 3000. */
    float radio_low_hz, radio_high_hz;
    /** A radio's hiss: 0 to 1. Default 0.05. */
    float radio_static;
    /** The peak level of a channel: 0.1 to 1. Default 0.95. */
    float limiter_ceiling;
    /** For players with no sj_voice_scene_set_policy(). Default SJ_VOICE_DUCK, at 0.5. */
    uint32_t policy;
    float duck_level;
} sj_voice_settings;

/** Fills in the defaults. `size` is sizeof(sj_voice_settings). */
SJ_API sj_result sj_voice_settings_init(sj_voice_settings *settings, size_t size);

SJ_END_DECLS

#endif
