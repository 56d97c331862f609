/*
 * Connection packets: two ends, with the fuzzer as the network between them. Until it forges a
 * packet, reliable messages must arrive once, whole and in order, and all of them in the end.
 */
#include "port.h"

#include "channel/connection.h"

/* The lowest bit of `arg` picks the end. */
enum {
    SEND,
    FLUSH,
    DELIVER,
    DELIVER_ALL,
    FORGE,
    TAMPER, /* delivers a real packet, with the step's data laid over it */
    POLL,
    TIME,
    STARVE,
    CLOSE,
    OPS
};

enum {
    NOTE,
    NOTE_WITH_BLOCK
};

#define KEPT 64
#define MOST_BLOCK 2000
#define MOST_NOTES 5000

typedef struct note {
    uint32_t number, size;
    uint8_t filler[300];
} note;

static bool serialize_note(sj_stream *stream, void *value)
{
    note *n = value;
    sj_stream_uint(stream, &n->number, 0, MOST_NOTES - 1);
    sj_stream_uint(stream, &n->size, 0, sizeof n->filler);
    return n->size ? sj_stream_bytes(stream, n->filler, n->size) : sj_stream_ok(stream);
}

#define SMALL                                                                                      \
    .send_queue_size = 32, .receive_queue_size = 16, .max_messages_per_packet = 8,                 \
    .max_block_size = MOST_BLOCK, .block_fragment_size = 100

static const sj_channel channels[] = {
    {.kind = SJ_RELIABLE, SMALL},
    {.kind = SJ_RELIABLE, .flags = SJ_CHANNEL_REPEAT | SJ_CHANNEL_NO_BLOCKS, .budget = 400, SMALL},
    {.kind = SJ_UNRELIABLE, .flags = SJ_CHANNEL_NOTICES, .priority = 1, SMALL},
    {.kind = SJ_UNRELIABLE, .flags = SJ_CHANNEL_NEWEST_ONLY | SJ_FROM_SERVER, SMALL}};
static const sj_type types[] = {SJ_TYPE(note, serialize_note), SJ_BLOCK_TYPE(note, serialize_note)};
static const sj_schema schema = {SJ_SCHEMA_OF(channels, types), .max_packet_size = 3000};

typedef struct end {
    sj_protocol *protocol;
    sj_connection *connection;
    uint32_t sent[COUNT_OF(channels)], received[COUNT_OF(channels)];
    bool seen[COUNT_OF(channels)][MOST_NOTES];
    unsigned written, carried; /* counts of packets, of which the latest are in `packets` */
} end;

static end ends[2];
static fuzz_letter packets[2][KEPT];
static bool forged;

/* What each end has sent, by channel and number. */
static struct sizes {
    uint16_t filler, block;
} sizes_sent[2][COUNT_OF(channels)][MOST_NOTES];

/* A message's bytes are noise from its number on, so a piece fits in no other place or message. */
static const uint8_t *bytes_of(uint32_t number)
{
    static uint8_t noise[MOST_NOTES + MOST_BLOCK];
    static size_t filled;
    for (uint32_t x = 1; filled < sizeof noise; filled++) {
        x = x * 1664525 + 1013904223;
        noise[filled] = (uint8_t)(x >> 24);
    }
    return noise + number;
}

static void check_contents(unsigned sender, const sj_event *event)
{
    const note *n = event->message;
    CHECK(n->number < ends[sender].sent[event->channel]);
    struct sizes sent = sizes_sent[sender][event->channel][n->number];
    CHECK(n->size == sent.filler && memcmp(n->filler, bytes_of(n->number), n->size) == 0);
    CHECK(event->type == (sent.block ? NOTE_WITH_BLOCK : NOTE) && event->size == sent.block);
    CHECK(event->size == 0 || memcmp(event->data, bytes_of(n->number), event->size) == 0);
}

/* Under ASan this shows that a forged message, too, lies in memory that can be read. */
static void read_contents(const sj_event *event)
{
    static volatile uint8_t sink;
    const note *n = event->message;
    const uint8_t *block = event->data;
    CHECK(event->size <= MOST_BLOCK && n->size <= sizeof n->filler);
    if (event->size) sink = sink ^ block[0] ^ block[event->size - 1];
}

static void send_notes(end *from, fuzz_step *step)
{
    note n = {.size = (uint32_t)fuzz_take(step, 1)};
    sj_draft draft = {.channel = step->arg / 2 % COUNT_OF(channels), .value = &n};
    draft.block_size = fuzz_take(step, 2) % (MOST_BLOCK + 1);
    draft.has_block = draft.block_size > 0;
    draft.type = draft.has_block ? NOTE_WITH_BLOCK : NOTE;
    for (unsigned i = 0; i <= step->arg / 16U; i++) {
        const char *cause;
        sj_message *message = NULL;
        n.number = from->sent[draft.channel];
        if (n.number == MOST_NOTES) return;
        draft.block = bytes_of(n.number);
        memcpy(n.filler, draft.block, n.size);
        sizes_sent[from - ends][draft.channel][n.number] =
            (struct sizes){(uint16_t)n.size, (uint16_t)draft.block_size};
        if (sj_draft_check(from->protocol, &draft, &cause) != SJ_OK ||
            sj_message_encode(from->protocol, &draft, &message, &cause) != SJ_OK)
            return;
        if (sj_connection_send(from->connection, draft.channel, message) == SJ_OK)
            from->sent[draft.channel]++;
        sj_message_release(from->protocol, message);
    }
}

static void keep(void *context, const uint8_t *data, size_t size)
{
    end *from = context;
    fuzz_letter *packet = &packets[from - ends][from->written++ % KEPT];
    CHECK(size > 0 && size <= SJ_MAX_PAYLOAD_SIZE);
    memcpy(packet->data, data, size);
    packet->size = size;
}

static void flush(end *from)
{
    if (!from->connection->fault) sj_connection_flush(from->connection, fuzz_now, keep, from);
}

static void receive(end *to, const uint8_t *data, size_t size)
{
    if (size == 0 || size > SJ_MAX_PAYLOAD_SIZE) return; /* The layer below sees to that. */
    uint8_t *exact = malloc(size);
    CHECK(exact);
    sj_drop drop = sj_connection_receive(to->connection, memcpy(exact, data, size), size, fuzz_now);
    free(exact);
    CHECK(drop != SJ_DROP_MALFORMED || to->connection->fault);
    CHECK(forged || !to->connection->fault);
}

static void deliver(unsigned to, fuzz_step *step)
{
    unsigned written = ends[!to].written, age = step->arg / 2 % KEPT;
    if (age >= written) return;
    fuzz_letter packet = packets[!to][(written - 1 - age) % KEPT];
    if (step->op % OPS == TAMPER) {
        forged = true;
        for (size_t at = fuzz_take(step, 1); step->size && at < packet.size; at++)
            packet.data[at] ^= (uint8_t)fuzz_take(step, 1);
    }
    receive(&ends[to], packet.data, packet.size);
}

static void deliver_all(unsigned to)
{
    for (end *from = &ends[!to]; from->carried < from->written; from->carried++) {
        const fuzz_letter *packet = &packets[!to][from->carried % KEPT];
        receive(&ends[to], packet->data, packet->size);
    }
}

static void poll_events(unsigned who, bool defers)
{
    end *e = &ends[who];
    sj_connection_resume(e->connection);
    for (sj_event event = {0}; sj_connection_poll(e->connection, &event); event = (sj_event){0}) {
        const note *n = event.message;
        CHECK(event.channel < COUNT_OF(channels));
        read_contents(&event);
        /* A notice gives back a message of this end's own. */
        if (!forged) check_contents(event.kind == SJ_EVENT_MESSAGE ? !who : who, &event);
        if (event.kind != SJ_EVENT_MESSAGE) continue;
        if (defers && sj_connection_defer(e->connection)) continue;
        if (channels[event.channel].kind == SJ_RELIABLE) {
            CHECK(event.sequence == e->received[event.channel]++);
            CHECK(forged || n->number == event.sequence);
        }
        if (forged) continue;
        CHECK(!e->seen[event.channel][n->number]);
        e->seen[event.channel][n->number] = true;
    }
}

static bool all_arrived(void)
{
    for (unsigned channel = 0; channels[channel].kind == SJ_RELIABLE; channel++)
        for (unsigned who = 0; who < 2; who++)
            if (ends[who].received[channel] != ends[!who].sent[channel]) return false;
    return true;
}

static void check_recovery(void)
{
    fuzz_fail_allocations(0);
    for (unsigned tick = 0; !all_arrived(); tick++) {
        CHECK(tick < 20000);
        fuzz_now += 50 * SJ_MILLISECOND;
        for (unsigned who = 0; who < 2; who++) {
            deliver_all(who);
            poll_events(who, false);
            flush(&ends[who]);
        }
    }
}

static void take_step(fuzz_step *step)
{
    unsigned who = step->arg % 2;
    sj_link_status status = {.size = sizeof status};
    switch (step->op % OPS) {
    case SEND: send_notes(&ends[who], step); break;
    case FLUSH: flush(&ends[who]); break;
    case DELIVER:
    case TAMPER: deliver(who, step); break;
    case DELIVER_ALL: deliver_all(who); break;
    case FORGE:
        forged = true;
        receive(&ends[who], step->data, step->size);
        break;
    case POLL: poll_events(who, step->arg & 2); break;
    case TIME: fuzz_pass_time(step->arg); break;
    case STARVE: fuzz_fail_allocations(step->arg); break;
    default: sj_connection_close(ends[who].connection, SJ_NEVER);
    }
    CHECK(sj_connection_link_status(ends[who].connection, fuzz_now, &status) == SJ_OK);
    CHECK(status.loss >= 0 && status.loss <= 1);
}

static void open_ends(void)
{
    forged = false;
    memset(ends, 0, sizeof ends);
    for (end *e = ends; e < ends + 2; e++) {
        CHECK(sj_protocol_create(&schema, &fuzz_allocator, NULL, e == ends, &e->protocol, NULL) ==
              SJ_OK);
        e->connection = sj_connection_create(e->protocol, fuzz_now, true);
        CHECK(e->connection);
    }
}

static void close_ends(void)
{
    for (unsigned who = 0; who < 2; who++) {
        sj_connection_abandon(ends[who].connection);
        poll_events(who, false);
        sj_connection_destroy(ends[who].connection);
        sj_protocol_destroy(ends[who].protocol);
    }
}

void fuzz_run(void)
{
    open_ends();
    for (fuzz_step step; fuzz_next(&step);)
        take_step(&step);
    if (!forged) check_recovery();
    close_ends();
}

/* For each channel and size of block: an honest exchange, and the same packets as forgeries. */
void fuzz_write_seeds(void)
{
    static const uint8_t sizes[][3] = {{3, 0, 0}, {0, 150, 0}, {9, 0, 5}};
    for (unsigned i = 0; i < COUNT_OF(channels) * COUNT_OF(sizes); i++) {
        fuzz_step step = {SEND, (uint8_t)(i % 4 * 2 + (i < 4 ? 32 : 0)), sizes[i / 4], 3};
        seed_begin((char[]){'h', (char)('a' + i), 0});
        seed_step(step.op, step.arg, step.data, step.size);
        SEED(FLUSH, 0, "");
        SEED(DELIVER, 1, "");
        SEED(POLL, 1, "");
        SEED(TIME, 80, "");
        open_ends();
        send_notes(&ends[0], &step);
        flush(&ends[0]);
        if (ends[0].written) seed_begin((char[]){'f', (char)('a' + i), 0});
        for (unsigned n = 0; n < ends[0].written; n++)
            seed_step(FORGE, 1, packets[0][n].data, packets[0][n].size);
        close_ends();
    }
}
