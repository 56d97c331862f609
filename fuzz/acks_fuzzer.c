/* Acknowledging headers and fragments, into a receiver and a ledger. */
#include "harness.h"

#include "acks/ledger.h"
#include "acks/receiver.h"

enum {
    DATAGRAM,
    FRAME, /* an honest packet, less the fragments whose bits are set in `arg` */
    SEND,
    TIME,
    STARVE,
    OPS
};

#define MOST_PACKETS 4096
#define WINDOW 128
#define REASSEMBLY_WINDOW 16

static const sj_framing framing = {
    .max_packet_size = 120, .fragment_above = 24, .fragment_size = 16, .max_fragments = 8};

static struct state {
    sj_receiver receiver;
    sj_ledger ledger;
    uint64_t seen[MOST_PACKETS];
    size_t seen_count;
    bool acked[MOST_PACKETS], delivered[MOST_PACKETS], lost[MOST_PACKETS];
    uint32_t sent;
    bool forged, starved;
    uint16_t framed;   /* the sequence of the latest honest packet */
    unsigned skipped;  /* its datagrams to leave out this time, a bit each, */
    unsigned written;  /* those that have been written, */
    unsigned received; /* and those that were taken in since any of another packet's */
} state;

static bool same_header(const sj_ack_header *a, const sj_ack_header *b)
{
    return a->sequence == b->sequence && a->ack == b->ack && a->ack_bits == b->ack_bits;
}

static void check_header(const uint8_t *data, size_t size)
{
    sj_ack_header header, again;
    uint8_t shortest[SJ_ACK_HEADER_LIMIT];
    size_t used = sj_ack_header_read(&header, data, size);
    if (used == 0) return;
    size_t written = sj_ack_header_write(&header, shortest);
    CHECK(used <= size && written <= used);
    CHECK(sj_ack_header_read(&again, shortest, written) == written && same_header(&header, &again));
}

/* An honest packet follows from its sequence, so that its fragments agree whenever they are sent.
 */
static size_t honest_payload(uint16_t sequence, uint8_t *payload)
{
    size_t size = 1 + sequence * 37U % framing.max_packet_size;
    for (size_t i = 0; i < size; i++)
        payload[i] = (uint8_t)(sequence + i * 7);
    return size;
}

static bool was_seen(uint64_t sequence)
{
    for (size_t i = 0; i < state.seen_count; i++)
        if (state.seen[i] == sequence) return true;
    return false;
}

/* Too few are sent for a sequence to wrap. One that was lost may since have been forgotten. */
static void acknowledge(const sj_ack_header *header)
{
    for (unsigned n = 0; n < SJ_ACK_BITS; n++) {
        uint16_t packet = (uint16_t)(header->ack - n);
        if (packet < state.sent && (header->ack_bits >> n & 1)) state.acked[packet] = true;
    }
    sj_ledger_acknowledge(&state.ledger, header, fuzz_now);
    for (unsigned n = 0; n < SJ_ACK_BITS; n++) {
        uint16_t packet = (uint16_t)(header->ack - n);
        if (packet < state.sent && state.acked[packet])
            CHECK(state.delivered[packet] || state.lost[packet]);
    }
}

static void take_packet(const sj_arrival *arrival, bool wanted)
{
    uint8_t expected[120];
    size_t size = honest_payload(arrival->header.sequence, expected);
    CHECK(arrival->size <= framing.max_packet_size);
    CHECK((uint16_t)arrival->sequence == arrival->header.sequence);
    CHECK(state.forged || (arrival->size == size && memcmp(arrival->payload, expected, size) == 0));
    CHECK(!was_seen(arrival->sequence));
    state.seen[state.seen_count++] = arrival->sequence;
    (wanted ? sj_receiver_accept : sj_receiver_refuse)(&state.receiver, arrival->sequence);
    CHECK((sj_receiver_ack_bits(&state.receiver, arrival->sequence) & 1) == wanted);
    acknowledge(&arrival->header);
}

/* False if there was no memory for it. */
static bool receive(const uint8_t *data, size_t size, bool wanted)
{
    sj_arrival arrival;
    check_header(data, size);
    sj_frame_verdict verdict = sj_receiver_read(&state.receiver, data, size, &arrival);
    CHECK(state.forged || verdict < SJ_FRAME_TOO_LARGE);
    if (verdict == SJ_FRAME_PACKET) take_packet(&arrival, wanted);
    sj_receiver_release(&state.receiver, &arrival);
    CHECK(state.starved || verdict != SJ_FRAME_NO_MEMORY);
    return verdict != SJ_FRAME_NO_MEMORY;
}

static void carry(void *context, const uint8_t *head, size_t head_size, const uint8_t *body,
                  size_t body_size)
{
    uint8_t datagram[64];
    (void)context;
    memcpy(datagram, head, head_size);
    memcpy(datagram + head_size, body, body_size);
    unsigned bit = state.written + 1;
    state.written |= bit;
    if (!(state.skipped & bit) && receive(datagram, head_size + body_size, true))
        state.received |= bit;
}

/* A packet must come out once all of it is in, unless it is stale or another came between. */
static void frame(fuzz_step *step)
{
    uint8_t payload[120];
    sj_ack_header header = {.sequence = (uint16_t)fuzz_take(step, 2)};
    header.ack = (uint16_t)fuzz_take(step, 2);
    header.ack_bits = (uint32_t)fuzz_take(step, 4);
    uint16_t ahead = (uint16_t)(header.sequence - state.receiver.top);
    uint64_t sequence = state.receiver.top + ahead - (ahead < 32768 ? 0 : 65536);
    bool fresh = sequence + REASSEMBLY_WINDOW > state.receiver.top;
    if (header.sequence != state.framed) state.received = 0;
    state.framed = header.sequence;
    state.skipped = step->arg;
    state.written = 0;
    sj_frame_write(&framing, &header, payload, honest_payload(header.sequence, payload), carry,
                   NULL);
    CHECK(state.forged || !fresh || state.received != state.written || was_seen(sequence));
}

/* Each fate is told once, and only a delivery can follow a loss. */
static void tell(void *context, const sj_cargo *cargo, const sj_fate *fate)
{
    (void)context;
    CHECK(cargo->id < state.sent && !state.delivered[cargo->id] && fate->sent_at <= fuzz_now);
    CHECK(fate->packet == cargo->id && fate->delivered == state.acked[cargo->id]);
    CHECK(fate->delivered || !state.lost[cargo->id]);
    (fate->delivered ? state.delivered : state.lost)[cargo->id] = true;
}

static void send_packets(unsigned count)
{
    while (count-- && sj_ledger_prepare(&state.ledger, true) &&
           sj_ledger_reserve(&state.ledger, 1)) {
        sj_ledger_load(&state.ledger, (sj_cargo){.id = state.sent++, .count = 1});
        sj_ledger_record(&state.ledger, fuzz_now, 100, false);
    }
}

static void settle(void)
{
    uint64_t in_flight = 0;
    sj_ledger_settle(&state.ledger, fuzz_now);
    for (uint32_t i = 0; i < state.sent; i++)
        in_flight += state.delivered[i] || state.lost[i] ? 0 : 100;
    CHECK(state.ledger.in_flight == in_flight);
    CHECK(in_flight == 0 || sj_ledger_deadline(&state.ledger) != SJ_NEVER);
}

void fuzz_run(void)
{
    uint64_t accepted[WINDOW / 64] = {0}, refused[WINDOW / 64] = {0};
    sj_pool pool = {.allocator = &fuzz_allocator};
    memset(&state, 0, sizeof state);
    sj_receiver_init(&state.receiver, &framing, &pool,
                     (sj_receiver_limits){WINDOW, REASSEMBLY_WINDOW, 3}, accepted,
                     COUNT_OF(accepted));
    state.receiver.refused = refused;
    sj_ledger_init(&state.ledger, &fuzz_allocator, tell, NULL);
    for (fuzz_step step; fuzz_next(&step);) {
        switch (step.op % OPS) {
        case DATAGRAM:
            state.forged = true;
            receive(step.data, step.size, step.arg % 2 == 0);
            break;
        case FRAME: frame(&step); break;
        case SEND: send_packets(step.arg % 16); break;
        case TIME:
            fuzz_pass_time(step.arg);
            settle();
            sj_pool_trim(&pool);
            break;
        default: state.starved = true; fuzz_fail_allocations(step.arg);
        }
    }
    settle();
    sj_ledger_free(&state.ledger);
    sj_receiver_free(&state.receiver);
    sj_pool_free(&pool);
}

void fuzz_write_seeds(void)
{
    seed_begin("honest");
    SEED(SEND, 8, "");
    SEED(FRAME, 0x05, "\2\0\3\0\x0b");
    SEED(TIME, 100, "");
    SEED(FRAME, 0x02, "\2\0\3\0\x0b");
    SEED(FRAME, 0, "\0\0\7\0\xff");
    SEED(TIME, 200, "");
    seed_begin("forged");
    SEED(DATAGRAM, 0, "\x22\5\0\1\x0fpayload");
    SEED(DATAGRAM, 0, "\1\6\0\1\1tail");
    SEED(DATAGRAM, 0, "\1\6\0\0\1\x20\6\0\1sixteen bytes...");
}
