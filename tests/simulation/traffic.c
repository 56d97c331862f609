/* The game's messages. Each one's bytes follow from its number, so the receiver can check them. */
#include "simulation.h"

#include "base/bytes.h"
#include "base/random.h"

#include <string.h>

#define LARGEST_BLOCK 6000

typedef struct note {
    uint32_t number, size;
    uint8_t text[1500]; /* More than a datagram holds. */
} note;

static bool serialize_note(sj_stream *stream, void *message)
{
    note *n = message;
    return sj_stream_bits(stream, &n->number, 32) &&
           sj_stream_uint(stream, &n->size, 0, sizeof n->text) &&
           sj_stream_bytes(stream, n->text, n->size);
}

static const sj_channel channels[] = {
    [CHAT] = {.kind = SJ_RELIABLE,
              .flags = SJ_CHANNEL_REPEAT,
              .send_queue_size = 16,
              .receive_queue_size = 8},
    [FILES] = {.kind = SJ_RELIABLE,
               .send_queue_size = 16,
               .receive_queue_size = 16,
               .max_block_size = LARGEST_BLOCK},
    [STATE] = {.kind = SJ_UNRELIABLE, .send_queue_size = 16, .receive_queue_size = 16},
    [VOICE] = {.kind = SJ_UNRELIABLE, .send_queue_size = 64, .receive_queue_size = 64},
};
static const sj_type types[] = {
    [NOTE] = SJ_TYPE(note, serialize_note),
    [PARCEL] = SJ_BLOCK_TYPE(note, serialize_note),
    [SOUND] = SJ_VOICE_TYPE,
};
const sj_schema schema = {SJ_SCHEMA_OF(channels, types)};

typedef struct contents {
    note note;
    size_t block_size; /* 0 for a plain note */
    uint8_t block[LARGEST_BLOCK];
} contents;

static void fill(uint8_t *bytes, size_t size, uint64_t *state)
{
    uint32_t start = (uint32_t)sj_random_next(state);
    /* The second term tells one piece of a block from another. */
    for (uint32_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(start + i * 7 + (i >> 8));
}

static void compose(contents *c, uint32_t token, bool to_server, uint32_t channel, uint32_t number)
{
    uint64_t state = (uint64_t)token << 40 | (uint64_t)number << 8 | channel << 1 | to_server;
    state ^= sim.seed * UINT64_C(0x2545f4914f6cdd1d);
    bool large = sj_random_up_to(&state, 40) == 0;
    c->note.number = number;
    c->note.size = (uint32_t)sj_random_up_to(&state, large ? sizeof c->note.text : 24);
    fill(c->note.text, c->note.size, &state);
    c->block_size = 0;
    if (channel == CHAT || sj_random_up_to(&state, 3) != 0) return;
    large = channel == FILES && sj_random_up_to(&state, 2) == 0;
    c->block_size = 1 + (size_t)sj_random_up_to(&state, large ? LARGEST_BLOCK - 1 : 100);
    fill(c->block, c->block_size, &state);
}

/* With no schema, a packet is a note's number and as much of its text as fits. */
static size_t flatten(const note *n, uint8_t payload[SJ_MAX_PAYLOAD_SIZE])
{
    size_t size = n->size < SJ_MAX_PAYLOAD_SIZE - 4 ? n->size : SJ_MAX_PAYLOAD_SIZE - 4;
    sj_store32(payload, n->number);
    memcpy(payload + 4, n->text, size);
    return 4 + size;
}

static sj_result send_payload(const end *from, const note *n)
{
    uint8_t payload[SJ_MAX_PAYLOAD_SIZE];
    size_t size = flatten(n, payload);
    return from->client ? sj_client_send_payload(from->client, payload, size)
                        : sj_server_send_payload(from->server, from->peer, payload, size);
}

static bool send_next(end *from, uint32_t channel)
{
    if (sim.bare) channel = STATE;
    if (channel == STATE && from->sent[STATE] == MOST_UNRELIABLE) return false;
    contents c;
    compose(&c, from->grant, from->client != NULL, channel, from->sent[channel]);
    sj_result result;
    if (sim.bare)
        result = send_payload(from, &c.note);
    else if (from->client && c.block_size)
        result =
            sj_client_send_block(from->client, channel, PARCEL, &c.note, c.block, c.block_size);
    else if (from->client)
        result = sj_client_send(from->client, channel, NOTE, &c.note);
    else if (c.block_size)
        result = sj_server_send_block(from->server, from->peer, channel, PARCEL, &c.note, c.block,
                                      c.block_size);
    else
        result = sj_server_send(from->server, from->peer, channel, NOTE, &c.note);
    tallies[SEEN_FULL] += result == SJ_ERR_FULL;
    if (result == SJ_ERR_FULL || result == SJ_ERR_GONE || !succeeded(result)) return false;
    from->sent[channel]++;
    return true;
}

void end_send(end *from)
{
    if (!from->up) return;
    if (sim.calm) {
        if (!from->probed) from->probed = send_next(from, CHAT) && send_next(from, FILES);
        if (chance(150)) send_next(from, STATE);
        return;
    }
    if (!chance(250)) return;
    uint32_t channel = below(STATE + 1);
    for (uint32_t burst = chance(30) ? 20 : 1; burst > 0 && send_next(from, channel);)
        burst--;
}

static void receive_once(end *at, uint32_t number)
{
    if (!require(CHECK_ONCE, number < MOST_UNRELIABLE && !(at->seen[number / 8] >> number % 8 & 1),
                 "token and message", at->grant, number))
        return;
    at->seen[number / 8] |= (uint8_t)(1U << number % 8);
    at->heard_in_calm = sim.calm;
}

void end_receive_payload(end *at, const sj_event *event)
{
    if (!require(CHECK_PAYLOAD, at->up && event->size >= 4, "connected, and size", at->up,
                 event->size))
        return;
    uint32_t number = sj_load32(event->data);
    uint8_t payload[SJ_MAX_PAYLOAD_SIZE];
    contents c;
    digest(number);
    receive_once(at, number);
    compose(&c, at->grant, !at->client, STATE, number);
    size_t size = flatten(&c.note, payload);
    require(CHECK_PAYLOAD, event->size == size && !memcmp(event->data, payload, size),
            "token and payload", at->grant, number);
}

void end_receive(end *at, const sj_event *event)
{
    const note *got = event->message;
    uint32_t channel = event->channel, number = got->number;
    digest(number);
    if (!require(CHECK_INTACT, at->up && channel <= STATE, "connected, and channel", at->up,
                 channel))
        return;
    if (channel < STATE) {
        require(CHECK_ORDER, number == at->received[channel] && event->sequence == number,
                "expected and got", at->received[channel], number);
        at->received[channel]++;
    } else {
        receive_once(at, number);
    }
    contents c;
    compose(&c, at->grant, !at->client, channel, number);
    require(CHECK_INTACT, got->size == c.note.size && !memcmp(got->text, c.note.text, got->size),
            "channel and message", channel, number);
    if (c.block_size || event->size)
        require(CHECK_BLOCK,
                event->size == c.block_size && !memcmp(event->data, c.block, c.block_size),
                "channel and message", channel, number);
}

static void check_close(const account *closer, const account *other)
{
    if (!closer->orderly || !other->settled) return;
    for (uint32_t channel = 0; channel < STATE; channel++)
        if (closer->sent[channel])
            require(CHECK_CLOSE, other->received[channel] == closer->sent[channel],
                    "sent and received", closer->sent[channel], other->received[channel]);
}

/* Either end may be the first to learn that it is over. */
static void settle(const end *at, sj_reason reason)
{
    grant *g = &sim.grants[at->grant];
    account *own = &g->accounts[at->client != NULL], *other = &g->accounts[at->client == NULL];
    *own = (account){.settled = true, .orderly = at->closing && reason == SJ_REASON_CLOSED};
    memcpy(own->sent, at->sent, sizeof own->sent);
    memcpy(own->received, at->received, sizeof own->received);
    /* A token that got a seat twice has no one other end. */
    if (g->seatings != 1) return;
    check_close(own, other);
    check_close(other, own);
}

void end_finish(end *at, sj_reason reason)
{
    /* A token seated twice has one key for both, so a replay can cross from one to the other. */
    bool blames_peer = reason == SJ_REASON_MALFORMED_PACKET || reason == SJ_REASON_BAD_MESSAGE ||
                       (reason == SJ_REASON_DESYNC && sim.grants[at->grant].seatings < 2);
    digest(reason);
    require(CHECK_ENDING, !blames_peer, "token and reason", at->grant, reason);
    tallies[SEEN_TIMEOUT] += reason == SJ_REASON_TIMED_OUT;
    tallies[SEEN_REJOIN] += reason == SJ_REASON_REPLACED;
    sim.endings += at->up;
    if (at->up) settle(at, reason);
    at->up = false;
}

static bool has_all_from(const end *at, const end *from)
{
    return from->up && from->probed && at->heard_in_calm &&
           at->received[CHAT] == from->sent[CHAT] && at->received[FILES] == from->sent[FILES];
}

bool ends_agree(const end *a, const end *b)
{
    return a->grant == b->grant && has_all_from(a, b) && has_all_from(b, a);
}
