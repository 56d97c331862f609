#include "session/rebind.h"

#include "base/memory.h"
#include "base/random.h"
#include "session/server.h"

/* A client can be this many packets ahead: a timeout's worth, at some hundreds a second. */
#define REACH 8192
/*
 * For one datagram and ring. netcode's clients all count from zero, and so share a ring; it turns
 * as it is searched, so that a client's next packets go on from where this one stopped.
 */
#define MOST_TRIALS 16
#define MOST_VISITS 64
/* That makes a burst of 256. */
#define FAILURES_PER_SECOND 12800
#define COPIES_SIZE ((size_t)SJ_BATCH_LIMIT * SJ_MAX_DATAGRAM_SIZE)

bool sj_rebind_init(sj_rebind *rebind, const sj_allocator *allocator, uint32_t capacity)
{
    *rebind = (sj_rebind){.capacity = capacity, .ring_count = 2 * capacity};
    randombytes_buf(&rebind->secret, sizeof rebind->secret);
    rebind->nodes = sj_allocate_zeroed(allocator, capacity, sizeof *rebind->nodes);
    rebind->rings = sj_allocate_zeroed(allocator, rebind->ring_count, sizeof *rebind->rings);
    rebind->copies = sj_allocate(allocator, COPIES_SIZE);
    rebind->throttle = sj_allocate(allocator, sizeof *rebind->throttle);
    if (rebind->throttle) sj_throttle_init(rebind->throttle, FAILURES_PER_SECOND);
    return rebind->nodes && rebind->rings && rebind->copies && rebind->throttle;
}

void sj_rebind_free(sj_rebind *rebind, const sj_allocator *allocator)
{
    sj_release(allocator, rebind->throttle, sizeof *rebind->throttle);
    sj_release(allocator, rebind->copies, COPIES_SIZE);
    sj_release(allocator, rebind->nodes, rebind->capacity * sizeof *rebind->nodes);
    sj_release(allocator, rebind->rings, rebind->ring_count * sizeof *rebind->rings);
}

static uint32_t ring_of(const sj_rebind *rebind, uint64_t sequence)
{
    uint64_t key = sequence / REACH ^ rebind->secret;
    return (uint32_t)(sj_random_next(&key) >> 32) % rebind->ring_count;
}

void sj_rebind_forget(sj_rebind *rebind, uint32_t slot)
{
    if (!rebind->nodes || !rebind->nodes[slot].ring) return;
    sj_rebind_node *node = &rebind->nodes[slot];
    uint32_t *first = &rebind->rings[node->ring - 1];
    rebind->nodes[node->previous].next = node->next;
    rebind->nodes[node->next].previous = node->previous;
    if (*first == slot + 1) *first = node->next == slot ? 0 : node->next + 1;
    node->ring = 0;
}

void sj_rebind_track(sj_rebind *rebind, uint32_t slot, uint64_t newest)
{
    if (!rebind->nodes) return;
    uint32_t ring = ring_of(rebind, newest);
    if (rebind->nodes[slot].ring == ring + 1) return;
    sj_rebind_forget(rebind, slot);
    uint32_t next = rebind->rings[ring] ? rebind->rings[ring] - 1 : slot;
    uint32_t previous = next == slot ? slot : rebind->nodes[next].previous;
    rebind->nodes[slot] = (sj_rebind_node){next, previous, ring + 1};
    rebind->nodes[previous].next = rebind->nodes[next].previous = slot;
    rebind->rings[ring] = next + 1;
}

void sj_rebind_keep(sj_rebind *rebind, const sj_datagram *datagrams, size_t count)
{
    for (size_t i = 0; rebind->nodes && i < count; i++)
        if (datagrams[i].size <= SJ_MAX_DATAGRAM_SIZE)
            memcpy(rebind->copies + i * SJ_MAX_DATAGRAM_SIZE, datagrams[i].data, datagrams[i].size);
}

/* On a further copy, since a failure may spoil the text. */
static bool opens(const sj_slot *slot, const sj_packet *packet, sj_aead_job *job)
{
    uint8_t text[SJ_MAX_DATAGRAM_SIZE];
    memcpy(text, packet->body, packet->body_size + SJ_TAG_SIZE);
    *job = sj_packet_job(packet, slot->receive_key);
    job->text = text;
    sj_aead_open(job, 1);
    job->text = packet->body;
    if (job->authentic) memcpy(packet->body, text, packet->body_size);
    return job->authentic;
}

/* The hunt for one datagram's sender. */
typedef struct hunt {
    const sj_address *source;
    const sj_packet *packet;
    uint32_t tried;
    uint32_t failures;
    bool throttled;
} hunt;

/*
 * The first trial is free, since it costs no more than a forged packet from a client's own address
 * does. So junk cannot stop a client whose sequence sets it apart. The rest go on or stop together.
 */
static bool may_try(sj_session_server *server, hunt *h)
{
    sj_throttle *throttle = server->rebind.throttle;
    if (h->failures == 1) h->throttled = !sj_throttle_admits(throttle, h->source, server->now);
    return !h->throttled;
}

static uint32_t search(sj_session_server *server, uint32_t *first, hunt *h, sj_aead_job *job)
{
    const sj_packet *packet = h->packet;
    uint32_t start = *first, most = h->failures + MOST_TRIALS;
    for (uint32_t visits = 0; start && visits < MOST_VISITS && h->failures < most; visits++) {
        uint32_t id = *first - 1;
        const sj_slot *slot = &server->slots[id];
        if (id != h->tried && packet->sequence > slot->replay.newest &&
            packet->sequence - slot->replay.newest <= REACH) {
            if (!may_try(server, h)) break;
            if (opens(slot, packet, job)) return id;
            if (h->failures++) sj_throttle_charge(server->rebind.throttle, h->source, server->now);
        }
        *first = server->rebind.nodes[id].next + 1;
        if (*first == start) break;
    }
    return SJ_NO_ID;
}

uint32_t sj_rebind_find(sj_session_server *server, const sj_datagram *datagram, size_t place,
                        uint32_t tried, sj_packet *packet, sj_aead_job *job)
{
    sj_rebind *rebind = &server->rebind;
    /* A handshake packet has no replay window, so it proves nothing new. */
    if (!rebind->nodes || datagram->remote.family == SJ_FAMILY_NONE ||
        sj_packet_read(packet, rebind->copies + place * SJ_MAX_DATAGRAM_SIZE, datagram->size,
                       server->settings.protocol_id, SJ_SIDE_SERVER) != SJ_DROP_NONE ||
        packet->type < SJ_PACKET_KEEP_ALIVE)
        return SJ_NO_ID;
    hunt h = {.source = &datagram->remote, .packet = packet, .tried = tried};
    uint32_t ring = ring_of(rebind, packet->sequence);
    uint32_t earlier = packet->sequence < REACH ? ring : ring_of(rebind, packet->sequence - REACH);
    uint32_t id = search(server, &rebind->rings[ring], &h, job);
    if (id == SJ_NO_ID && earlier != ring) id = search(server, &rebind->rings[earlier], &h, job);
    return id;
}
