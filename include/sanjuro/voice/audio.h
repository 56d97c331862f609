/**
 * A player's side of voice: microphone samples in and packets out, packets in and stereo out. It
 * opens no device.
 *
 * Unlike other objects it serves three threads at once: one that calls sj_voice_audio_capture(),
 * one that calls sj_voice_audio_play(), and one for everything else. The first two never lock,
 * allocate, log or call the system, so they belong in the sound card's callbacks. One thread may do
 * all three jobs. With a Sanjuro client, after sj_voice_audio_attach(), each tick:
 *
 *     sj_client_receive(client, now);
 *     for (const sj_event *e; (e = sj_client_poll(client));)
 *         if (!sj_voice_audio_handle(voice, e, now)) handle(e);
 *     sj_voice_audio_flush(voice);
 *     sj_client_flush(client);
 */
#ifndef SANJURO_VOICE_AUDIO_H
#define SANJURO_VOICE_AUDIO_H

#include "../client.h"
#include "packet.h"

SJ_BEGIN_DECLS

typedef struct sj_voice_audio sj_voice_audio;

typedef struct sj_voice_audio_config {
    uint32_t size;
    /** Samples a second, in and out: 8000 to 192,000. Default 48,000. */
    uint32_t sample_rate;
    /**
     * The most voices nearby that play at once, with the quietest giving way; the server may allow
     * fewer. Default 16, to 32. Four channels can play besides.
     */
    uint32_t max_streams;
    /** The server may allow less. Default 24,000 bit/s; 6000 to 64,000. */
    uint32_t bitrate;
    /** Default: malloc and free. speexdsp takes its own memory from malloc, during create. */
    const sj_allocator *allocator;
} sj_voice_audio_config;

/**
 * `config` may be NULL for all defaults. `*audio` is NULL on failure.
 *
 * @retval SJ_ERR_CONFIG  `error` names the field.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_voice_audio_create(const sj_voice_audio_config *config, sj_voice_audio **audio,
                                       sj_error *error);

/** Stop the sound card's callbacks first. Accepts NULL. */
SJ_API void sj_voice_audio_destroy(sj_voice_audio *audio);

/** Takes any number of mono samples, from -1 to 1. Call it all the time, not only while talking. */
SJ_API sj_result sj_voice_audio_capture(sj_voice_audio *audio, const float *samples, size_t count);

/**
 * Overwrites `samples` with any number of pairs of left and right, each from -1 to 1. Call it all
 * the time: it is the clock by which voices are timed.
 */
SJ_API sj_result sj_voice_audio_play(sj_voice_audio *audio, float *samples, size_t pairs);

/** Values of SJ_VOICE_KNOB_MODE. */
enum {
    SJ_VOICE_MODE_DEFAULT = 0, /**< Whichever the server prefers. */
    SJ_VOICE_MODE_PUSH_TO_TALK = 1,
    SJ_VOICE_MODE_DETECT = 2 /**< Push-to-talk where the server forbids it. The key still works. */
};

/** Switches are 0 or 1. Volumes are 0 to 4, and start at 1. */
typedef enum sj_voice_knob SJ_INT_ {
    SJ_VOICE_KNOB_MODE = 0,
    SJ_VOICE_KNOB_TALK_KEY = 1, /**< 1 while the push-to-talk key is held. */
    SJ_VOICE_KNOB_MUTE_MICROPHONE = 2,
    SJ_VOICE_KNOB_MUTE_OUTPUT = 3,
    SJ_VOICE_KNOB_MICROPHONE_VOLUME = 4,
    SJ_VOICE_KNOB_MASTER_VOLUME = 5,
    SJ_VOICE_KNOB_NEARBY_VOLUME = 6,
    SJ_VOICE_KNOB_CHANNEL_VOLUME = 7,
    SJ_VOICE_KNOB_DETECTION_LEVEL =
        8, /**< The RMS level that counts as speech: 0 to 1. Default 0.02. */
    SJ_VOICE_KNOB_HANG_SECONDS = 9,    /**< How long detection stays open: 0 to 2. Default 0.2. */
    SJ_VOICE_KNOB_SUPPRESS_NOISE = 10, /**< Default 1. */
    SJ_VOICE_KNOB_CANCEL_ECHO = 11 /**< Takes what is played out of the microphone. Default 0. */
} sj_voice_knob;

/** SJ_ERR_ARGUMENT if there is no such knob, or the value is out of its range. */
SJ_API sj_result sj_voice_audio_set(sj_voice_audio *audio, sj_voice_knob knob, float value);
/** The knob's value, or 0 if there is no such knob. */
SJ_API float sj_voice_audio_get(const sj_voice_audio *audio, sj_voice_knob knob);

/**
 * How loud one player is nearby, from 0 to 2, until they leave or the connection does.
 *
 * @retval SJ_ERR_ARGUMENT  `player` is above 32,767, or `volume` is out of range.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_voice_audio_set_volume(sj_voice_audio *audio, uint32_t player, float volume);

/**
 * Has voice travel on `channel` of a client's connections, as messages of `type`. Destroy the
 * client only after the last flush.
 *
 * @retval SJ_ERR_CONFIG  `error` says what the schema lacks.
 */
SJ_API sj_result sj_voice_audio_attach(sj_voice_audio *audio, sj_client *client, uint32_t channel,
                                       uint32_t type, sj_error *error);

/** Give it every event of the client. True if it was voice, which the game can then ignore. */
SJ_API bool sj_voice_audio_handle(sj_voice_audio *audio, const sj_event *event, uint64_t now);

/**
 * Queues what has been captured on the client, or discards it while that is not connected.
 *
 * @retval SJ_ERR_STATE  It is not attached.
 */
SJ_API sj_result sj_voice_audio_flush(sj_voice_audio *audio);

/**
 * For a connection that is not Sanjuro's: takes a packet from the router, which arrived at `now`.
 *
 * @retval SJ_ERR_FORMAT  It is malformed, and was dropped.
 * @retval SJ_ERR_MEMORY  There is no room for a name.
 */
SJ_API sj_result sj_voice_audio_receive(sj_voice_audio *audio, const void *data, size_t size,
                                        uint64_t now);

/** For such a connection: the next packet for the router. Speech that waited 0.5 s is skipped. */
SJ_API bool sj_voice_audio_take(sj_voice_audio *audio, sj_voice_packet *packet);

/**
 * For such a connection, when it begins or ends: forgets the server's limits, its players' names,
 * volumes and voices, and speech that has not been taken. Knobs stay as they are.
 */
SJ_API sj_result sj_voice_audio_reset(sj_voice_audio *audio);

/** Bits of sj_voice_source.flags. */
enum {
    SJ_VOICE_MUFFLED = 4,
    SJ_VOICE_FROM_SPEAKERPHONE = 8 /**< `player` holds the phone or radio. */
};

/** Something that is being heard. You allocate it, and set `size`. */
typedef struct sj_voice_source {
    uint32_t size;
    /** One of these is SJ_VOICE_NONE. */
    uint32_t player, channel;
    uint32_t filter; /**< Of a channel: an sj_voice_filter. */
    uint32_t flags;
    float volume, pan; /**< As the server gave them: 0 to 1, and -1 (left) to 1. */
    float level;       /**< RMS of the latest frame, before any volume. */
    /** Sound that is waiting in the jitter buffer. */
    uint32_t queued_ms;
    /** Valid UTF-8 with no control characters. Empty if the server gave none. */
    char name[SJ_VOICE_NAME_SIZE];
} sj_voice_source;

/**
 * Fills in the source at `index`, counting from 0, or returns false if there are not so many. A
 * source ends once it has been played out and 300 ms have been played since its last packet.
 */
SJ_API bool sj_voice_audio_source(const sj_voice_audio *audio, uint32_t index,
                                  sj_voice_source *source);

/** You allocate it, and set `size`. */
typedef struct sj_voice_audio_status {
    uint32_t size;
    /** RMS of the latest 20 ms from the microphone, as detection sees it, even while muted. */
    float microphone_level;
    /** 1 while speech is being sent. */
    uint32_t talking;
    /** What is in force, after the server's limits. The mode is never SJ_VOICE_MODE_DEFAULT. */
    uint32_t mode, bitrate, max_streams;
    /** Totals of 20 ms frames. */
    uint64_t frames_captured, frames_sent, frames_received, frames_played;
    /** Missing frames that were rebuilt from the next one, or guessed; and those thrown away. */
    uint64_t frames_recovered, frames_concealed, frames_dropped;
} sj_voice_audio_status;

/** Fills in `status`, whose `size` you set. */
SJ_API sj_result sj_voice_audio_read_status(const sj_voice_audio *audio,
                                            sj_voice_audio_status *status);

SJ_END_DECLS

#endif
