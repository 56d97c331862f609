/**
 * A schema lists the channels and message types of a game. Both ends need the same one:
 *
 *     enum { CHAT, STATE };
 *     static const sj_channel channels[] = {
 *         [CHAT] = {.kind = SJ_RELIABLE},
 *         [STATE] = {.kind = SJ_UNRELIABLE, .flags = SJ_CHANNEL_NEWEST_ONLY},
 *     };
 *     enum { TEXT, PLAYER };
 *     static const sj_type types[] = {
 *         [TEXT] = SJ_BYTES_TYPE,
 *         [PLAYER] = SJ_TYPE(struct player, serialize_player),
 *     };
 *     static const sj_schema schema = {SJ_SCHEMA_OF(channels, types)};
 *
 * Fields marked "wire" set the widths of fields in a packet, and must be equal at both ends, as
 * must the numbers of channels and types. Their defaults are yojimbo's.
 */
#ifndef SANJURO_SCHEMA_H
#define SANJURO_SCHEMA_H

#include "stream.h"

SJ_BEGIN_DECLS

#define SJ_MAX_CHANNELS 64
#define SJ_MAX_TYPES 32768

/** Values of sj_channel.kind. */
enum {
    /** Each message arrives once, in the order sent. */
    SJ_RELIABLE = 0,
    /** Each message is sent once, and may be lost or overtaken. It never arrives twice. */
    SJ_UNRELIABLE = 1
};

/** Bits of sj_channel.flags. */
enum {
    /** Wire. Refuses to send blocks, and on a reliable channel to receive them. */
    SJ_CHANNEL_NO_BLOCKS = 8,
    /** Reliable only. Spare room in later packets repeats what is not yet acknowledged. */
    SJ_CHANNEL_REPEAT = 16,
    /**
     * Unreliable only. A message replaces all those still queued on the channel, whatever their
     * type. The receiver drops one that was overtaken, and when full drops the oldest.
     */
    SJ_CHANNEL_NEWEST_ONLY = 32,
    /**
     * Unreliable only. Each message sent ends in SJ_EVENT_DELIVERED or SJ_EVENT_LOST, in order. Set
     * it at both ends.
     */
    SJ_CHANNEL_NOTICES = 64
};

/**
 * Bits of sj_channel.flags and of sj_type.flags, for what only one end may send. From the other it
 * ends the connection, before any memory is taken for it. Default: both may.
 */
#define SJ_FROM_SERVER 2U
#define SJ_FROM_CLIENT 4U

typedef struct sj_channel {
    /** Wire. */
    uint32_t kind;
    uint32_t flags;
    /** A channel sends only what those of higher priority leave room for. */
    int32_t priority;
    /** Busy channels of one priority share the link in this proportion. Default 1, at most 1000. */
    uint32_t weight;
    /** The most bytes of messages sent in a tick, of 16 ms or more, blocks aside. Default: any. */
    uint32_t budget;
    /** Messages that may be queued or unacknowledged. Default 1024, at most 1,048,576. */
    uint32_t send_queue_size;
    /** The queue is also full once it holds this many bytes. Default 1 MiB. */
    uint32_t send_queue_bytes;
    /**
     * Messages that may wait to be polled, and so how many reliable ones may be in flight. No
     * larger than the other end's. Default 1024, at most 8192.
     */
    uint32_t receive_queue_size;
    /** Wire. Default 256, at most 65,535. */
    uint32_t max_messages_per_packet;
    /** Wire. Default 256 KiB, at most 1 GiB. A yojimbo peer allows at most 65,535 pieces. */
    uint32_t max_block_size;
    /** Wire. A reliable block travels in pieces of this size. Default 1024. */
    uint32_t block_fragment_size;
} sj_channel;

/** Bits of sj_type.flags. */
enum {
    /** Wire. Each message of this type carries a block of bytes beside its struct. */
    SJ_TYPE_BLOCK = 1
};

/**
 * A plain struct and the function that reads, writes and measures it. The struct is zeroed before a
 * read, so keep it small if a client may send it. A message is read once on arrival, to check it,
 * and again when it is polled, so the function must have no other effect, must not allocate, and
 * must give the same result both times.
 */
typedef struct sj_type {
    /** For the log. It may be NULL. */
    const char *name;
    /** NULL for a type with no body. */
    sj_serialize_fn serialize;
    /** Of the struct: at most 16 MiB. */
    uint32_t size;
    uint32_t flags;
} sj_type;

#ifdef __cplusplus
/* A class that owns memory, such as a std::string, cannot be a message. */
#define SJ_PLAIN_SIZE_(type) sizeof(char[__is_trivially_copyable(type) ? int(sizeof(type)) : -1])
#else
#define SJ_PLAIN_SIZE_(type) sizeof(type)
#endif

/** Initialisers for an sj_type. */
#define SJ_TYPE_WITH(type, function, flags)                                                        \
    {                                                                                              \
#type, function, SJ_PLAIN_SIZE_(type), flags                                               \
    }
#define SJ_TYPE(type, function) SJ_TYPE_WITH(type, function, 0)
#define SJ_BLOCK_TYPE(type, function) SJ_TYPE_WITH(type, function, SJ_TYPE_BLOCK)
/** A block with no struct. */
#define SJ_BARE_BLOCK_TYPE                                                                         \
    {                                                                                              \
        "block", NULL, 0, SJ_TYPE_BLOCK                                                            \
    }
#define SJ_BYTES_TYPE SJ_TYPE(sj_bytes, sj_bytes_serialize)

/** A ready-made message, for a program that has its own encoding or none yet. It never grows. */
typedef struct sj_bytes {
    uint32_t size; /**< How many bytes of `data` are in use. */
    uint8_t data[1024];
} sj_bytes;

/** The sj_serialize_fn of an sj_bytes. */
SJ_API bool sj_bytes_serialize(sj_stream *stream, void *bytes);

/** Copied, with its lists, by the client or server that is given it. */
typedef struct sj_schema {
    uint32_t size;
    /** sizeof(sj_channel) and sizeof(sj_type), so that those can grow too. */
    uint32_t channel_size, type_size;
    uint32_t channel_count, type_count;
    /** Yours to raise when a change should alter the fingerprint but does not show in it. */
    uint32_t version;
    const sj_channel *channels;
    const sj_type *types;
    /**
     * Bounds a message, with its block on an unreliable channel. No larger than the other end's.
     * Default 8192. One above about 1180 bytes is split, and lost if any piece is.
     */
    uint32_t max_packet_size;
    /** Wire. The size of those pieces, of which there are at most 256. Default 1024, at most 1186.
     */
    uint32_t packet_fragment_size;
} sj_schema;

/** An initialiser for an sj_schema, from two arrays. In C, other fields may follow it by name. */
#ifdef __cplusplus
#define SJ_SCHEMA_OF(channel_array, type_array)                                                    \
    sizeof(sj_schema), sizeof(sj_channel), sizeof(sj_type),                                        \
        sizeof(channel_array) / sizeof(sj_channel), sizeof(type_array) / sizeof(sj_type), 0,       \
        channel_array, type_array, 0, 0
#else
#define SJ_SCHEMA_OF(channel_array, type_array)                                                    \
    .size = sizeof(sj_schema), .channel_size = sizeof(sj_channel), .type_size = sizeof(sj_type),   \
    .channel_count = sizeof(channel_array) / sizeof(sj_channel),                                   \
    .type_count = sizeof(type_array) / sizeof(sj_type), .channels = (channel_array),               \
    .types = (type_array)
#endif

/**
 * Gives a protocol id with `game` in its upper half and the schema's fingerprint in its lower. With
 * it in the tokens and in both configs, a build with another schema is refused, and the log or
 * error says that this is why.
 *
 * The fingerprint covers the wire fields, `max_packet_size`, the receive queue sizes,
 * SJ_CHANNEL_NOTICES, `version`, and each operation of each type with its bounds. To learn those it
 * runs every serialize function eight times, with `context`, reading each integer as 0 to 7 above
 * its minimum. It is the same on every platform, in every language and in every release.
 *
 * @retval SJ_ERR_CONFIG  `error` names the field, or a type whose function misuses an operation.
 */
SJ_API sj_result sj_schema_protocol_id(const sj_schema *schema, uint32_t game, void *context,
                                       uint64_t *protocol_id, sj_error *error);

SJ_END_DECLS

#endif
