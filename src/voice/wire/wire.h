/* Every packet of VoiceChat v2 before encryption, and the additions that its programs ignore. */
#ifndef SJ_VOICE_WIRE_WIRE_H
#define SJ_VOICE_WIRE_WIRE_H

#include <sanjuro/voice/packet.h>
#include <sanjuro/voice/token.h>

#define SJ_VOICE_FRAME_NS (20 * SJ_MILLISECOND)
/* A relay ends a session or a handshake that has been silent for longer. */
#define SJ_VOICE_RELAY_TIMEOUT (15 * SJ_SECOND)
#define SJ_VOICE_MAX_OPUS_SIZE 1276
#define SJ_VOICE_PUBLIC_KEY_SIZE 32
/* In a speaker's id: the sound comes out of that player's speakerphone. */
#define SJ_VOICE_SPEAKERPHONE_ID 0x8000U

typedef enum sj_tag {
    /* In the clear. */
    SJ_TAG_REQUEST = 0x01,
    SJ_TAG_ACK = 0x02,
    SJ_TAG_NAK = 0x03,
    SJ_TAG_TOKEN = 0x54,

    /* Inside an envelope, or a message. */
    SJ_TAG_AUDIO_UP = 0x10,
    SJ_TAG_NEARBY = 0x11,
    SJ_TAG_BUS = 0x12,
    SJ_TAG_GONE = 0x13,
    SJ_TAG_NAME = 0x14,
    SJ_TAG_LIMITS = 0x15, /* an addition */
    SJ_TAG_PING = 0x1a,
    SJ_TAG_PONG = 0x1b,
    SJ_TAG_BYE = 0x1f,

    /* From a game server to a relay. */
    SJ_TAG_BIND = 0x80,
    SJ_TAG_CONFIG = 0x81,
    SJ_TAG_POSITION = 0x82,
    SJ_TAG_META = 0x83,
    SJ_TAG_CHANNEL_CREATE = 0x84,
    SJ_TAG_CHANNEL_DESTROY = 0x85,
    SJ_TAG_CHANNEL_JOIN = 0x86,
    SJ_TAG_CHANNEL_LEAVE = 0x87,
    SJ_TAG_CHANNEL_FILTER = 0x88,
    SJ_TAG_CHANNEL_PRIORITY = 0x89,
    SJ_TAG_TRANSMIT = 0x8a,
    SJ_TAG_REMOVE_PLAYER = 0x8b,
    SJ_TAG_POLICY = 0x8c,
    SJ_TAG_SET_NAME = 0x8d,
    SJ_TAG_PAIR_MUTE = 0x8e,
    SJ_TAG_SPEAKERPHONE = 0x8f,
    SJ_TAG_HELLO = 0xa0,  /* an addition */
    SJ_TAG_CENSUS = 0xa1, /* an addition */

    /* And back. */
    SJ_TAG_STATUS = 0x90,
    SJ_TAG_WELCOME = 0x91 /* an addition */
} sj_tag;

/* Bits of audio.flags. */
enum {
    SJ_AUDIO_DETECTED = 1,
    SJ_AUDIO_KEY_HELD = 2,
    SJ_AUDIO_MUFFLED = 4,
    SJ_AUDIO_SPEAKERPHONE = 8
};

/* Values of `value` in a Nak. */
enum {
    SJ_NAK_TOKEN = 0,
    SJ_NAK_EXPIRED = 1,
    SJ_NAK_VERSION = 2,
    SJ_NAK_FULL = 3
};

/* Values of status.event. The last is an addition, with `value` 1 for up and 0 for down. */
enum {
    SJ_STATUS_STARTED = 1,
    SJ_STATUS_STOPPED = 2,
    SJ_STATUS_NEEDS_TOKEN = 3,
    SJ_STATUS_RADIO_KEY = 4,
    SJ_STATUS_SESSION = 5
};

/* In meta.flags this bit has the opposite sense of SJ_VOICE_DEAD; the others are the same. */
#define SJ_META_ALIVE 4U

typedef struct sj_wire_limits {
    uint8_t detection_allowed, detection_preferred, max_streams;
    uint16_t bitrate;
    float max_range;
} sj_wire_limits;

/* The layouts in wire.c say which fields each tag has. */
typedef struct sj_wire {
    uint8_t tag;
    /* The packet has the fields that were added at its end. */
    bool extended;
    /* A packet's one byte of argument: a reason, filter, priority, switch, or kind of token. */
    uint8_t value;
    uint16_t player, channel;
    union {
        struct {
            uint16_t sequence, size;
            uint8_t flags;
            float volume, pan;
            const uint8_t *opus; /* borrowed from what was read */
        } audio;
        struct {
            uint16_t major, minor;
            uint8_t token[SJ_VOICE_SECRET_SIZE], key[SJ_VOICE_PUBLIC_KEY_SIZE];
        } request;
        struct { /* SJ_TAG_LIMITS has these limits too */
            sj_wire_limits limits;
            uint8_t key[SJ_VOICE_PUBLIC_KEY_SIZE];
        } ack;
        struct { /* SJ_TAG_TOKEN has only the secret */
            uint8_t secret[SJ_VOICE_SECRET_SIZE], ip[4];
            uint32_t expires;
        } token;
        struct {
            sj_wire_limits limits; /* max_range is the shout range */
            float whisper, normal, falloff;
            uint8_t occlusion;
        } config;
        struct {
            float x, y, z, heading;
            uint16_t interior, world;
            uint8_t vehicle;
        } position;
        struct {
            uint8_t flags, preset;
            float distance;
        } meta;
        struct {
            uint8_t positional, priority;
        } create;
        struct {
            float duck, floor;
        } policy;
        struct {
            uint8_t event;
        } status;
        struct { /* and SJ_TAG_WELCOME */
            uint64_t link, nonce;
            uint32_t stamp;
        } hello;
        char name[SJ_VOICE_NAME_SIZE]; /* terminated, but otherwise as it came */
        uint32_t stamp;
        uint32_t mask;
        uint32_t count;
        uint16_t target;
    };
} sj_wire;

/* False if it is short or has no known tag. Bytes beyond the end are ignored. */
bool sj_wire_read(const uint8_t *data, size_t size, sj_wire *packet);

/* The most that any packet but those with sound takes. */
#define SJ_WIRE_SMALL_SIZE 69

/* `data` has room for the packet, whose size is returned. */
size_t sj_wire_write(const sj_wire *packet, uint8_t *data);

#endif
