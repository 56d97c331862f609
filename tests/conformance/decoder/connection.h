/*
 * Decodes a connection as docs/protocol/ describes it, with nothing from the library. It is shown
 * each datagram as that is sent, and holds a writer to what the pages say Sanjuro writes.
 */
#ifndef DECODER_CONNECTION_H
#define DECODER_CONNECTION_H

#include "reader.h"

typedef enum side {
    CLIENT,
    SERVER
} side;

/* The first seven are the packet types. */
typedef enum sight {
    SAW_REQUEST,
    SAW_DENIED,
    SAW_CHALLENGE,
    SAW_RESPONSE,
    SAW_KEEP_ALIVE,
    SAW_PAYLOAD,
    SAW_DISCONNECT,
    SAW_IPV4,
    SAW_IPV6,
    SAW_SHORT_ACK,
    SAW_LONG_ACK,
    SAW_FULL_MASK_BYTE,
    SAW_PARTIAL_MASK_BYTE,
    SAW_FRAGMENT,
    SAW_REASSEMBLY,
    SAW_NO_ENTRIES,
    SAW_RELIABLE_LIST,
    SAW_UNRELIABLE_LIST,
    SAW_GAP_IN_IDS,
    SAW_INLINE_BLOCK,
    SAW_FIRST_PIECE,
    SAW_LATER_PIECE,
    SIGHT_COUNT
} sight;

#define NO_ID (-1)

typedef struct channel_rules {
    bool reliable;
    uint32_t max_messages, max_block, piece_size;
} channel_rules;

typedef struct game_rules {
    const channel_rules *channels;
    uint32_t channel_count, type_count, block_types; /* The last has a bit for each type. */
    size_t fragment_size;
    /* `id` is NO_ID on an unreliable channel. */
    void (*read_body)(reader *in, side from, uint32_t type, int32_t id);
    void (*check_block)(reader *in, size_t offset, const uint8_t *data, size_t size);
} game_rules;

typedef struct token_route {
    int32_t timeout;
    uint32_t count;
    char first_address[64]; /* with every group of an IPv6 address written out */
    uint8_t keys[2][32];
} token_route;

typedef struct frame_flow {
    uint32_t sent;          /* whole packets so far */
    uint32_t wrapped_lists; /* those whose ids pass from 65535 to 0 */
    uint32_t next_index, count;
    size_t size;
    uint8_t packet[8192 + 9];
} frame_flow;

/* Start from zeros, with `rules` and `seen` set. */
typedef struct connection {
    const game_rules *rules;
    unsigned *seen; /* SIGHT_COUNT tallies, which connections may share */
    const char *fault;

    uint64_t protocol_id, issued, expires, client_id;
    token_route route, private_route;
    uint8_t user_data[256], request[1078];

    uint8_t challenges[32][308];
    size_t challenge_count;
    uint32_t slot, slots;
    frame_flow flows[2];
} connection;

/* Each gives the first rule that was broken, or NULL. */
const char *decode_token(connection *c, const uint8_t *token, size_t size, const uint8_t *key);
const char *decode_datagram(connection *c, side from, const uint8_t *data, size_t size);

/* The inner layers, which read all that is left of `in`. */
void decode_frame(connection *c, side from, reader *in);
void decode_entries(connection *c, side from, reader *in);

#endif
