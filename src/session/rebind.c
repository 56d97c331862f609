#include "session/rebind.h"

#include "base/address.h"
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
#define LONGEST_HOLD (30 * SJ_SECOND)

bool sj_rebind_init(sj_rebind *rebind, const sj_allocator *allocator, uint32_t capacity)
{
    *rebind = (sj_rebind){.capacity = capacity, .ring_count = 2 * capacity};
    randombytes_buf(&rebind->secret, sizeof rebind->secret);
    rebind->nodes = sj_allocate_zeroed(allocator, capacity, sizeof *rebind->nodes);
    rebind->rings = sj_allocate_zeroed(allocator, rebind->ring_count, sizeof *rebind->rings);
    rebind->throttle = sj_allocate(allocator, sizeof *rebind->throttle);
    if (!rebind->nodes || !rebind->rings || !rebind->throttle) return false;
    sj_throttle_init(rebind->throttle, FAILURES_PER_SECOND);
    return sj_index_init(&rebind->by_former, allocator, capacity, &rebind->nodes->former,
                         sizeof(sj_address), sizeof *rebind->nodes);
}

void sj_rebind_free(sj_rebind *rebind, const sj_allocator *allocator)
{
    sj_index_free(&rebind->by_former, allocator);
    sj_release(allocator, rebind->throttle, sizeof *rebind->throttle);
    sj_release(allocator, rebind->nodes, rebind->capacity * sizeof *rebind->nodes);
    sj_release(allocator, rebind->rings, rebind->ring_count * sizeof *rebind->rings);
}

static uint32_t ring_of(const sj_rebind *rebind, uint64_t sequence)
{
    uint64_t key = sequence / REACH ^ rebind->secret;
    return (uint32_t)(sj_random_next(&key) >> 32) % rebind->ring_count;
}

static void leave_ring(sj_rebind *rebind, uint32_t slot)
{
    sj_rebind_node *node = &rebind->nodes[slot];
    if (!node->ring) return;
    uint32_t *first = &rebind->rings[node->ring - 1];
    rebind->nodes[node->previous].next = node->next;
    rebind->nodes[node->next].previous = node->previous;
    if (*first == slot + 1) *first = node->next == slot ? 0 : node->next + 1;
    node->ring = 0;
}

static void release_former(sj_rebind *rebind, uint32_t slot)
{
    if (slot == SJ_NO_ID || rebind->nodes[slot].former.family == SJ_FAMILY_NONE) return;
    sj_index_remove(&rebind->by_former, slot);
    rebind->nodes[slot].former = (sj_address){0};
    rebind->nodes[slot].held_until = 0;
}

void sj_rebind_forget(sj_rebind *rebind, uint32_t slot)
{
    if (!rebind->nodes) return;
    leave_ring(rebind, slot);
    release_former(rebind, slot);
}

uint32_t sj_rebind_holder(const sj_rebind *rebind, const sj_address *address, uint64_t now)
{
    uint32_t slot = rebind->nodes ? sj_index_find(&rebind->by_former, address) : SJ_NO_ID;
    return slot != SJ_NO_ID && now < rebind->nodes[slot].held_until ? slot : SJ_NO_ID;
}

static uint64_t hold_deadline(const sj_session_server *server, uint32_t id)
{
    return sj_after(server->now, sj_min(server->slots[id].timeout, LONGEST_HOLD));
}

/*
 * The move may be a thief's, who raced one packet. If another connection could then take the old
 * address, the client would have no way back. Further moves do not push the held address out.
 */
static void hold_address(sj_session_server *server, uint32_t id)
{
    sj_rebind *rebind = &server->rebind;
    sj_rebind_node *node = &rebind->nodes[id];
    const sj_address *left = &server->slots[id].sender.remote;
    if (server->now < node->held_until && !sj_address_equal(&node->former, left)) return;
    release_former(rebind, id);
    release_former(rebind, sj_index_find(&rebind->by_former, left));
    node->former = *left;
    node->held_until = hold_deadline(server, id);
    sj_index_add(&rebind->by_former, id);
}

void sj_rebind_track(sj_rebind *rebind, uint32_t slot, uint64_t newest)
{
    if (!rebind->nodes) return;
    uint32_t ring = ring_of(rebind, newest);
    if (rebind->nodes[slot].ring == ring + 1) return;
    leave_ring(rebind, slot);
    uint32_t next = rebind->rings[ring] ? rebind->rings[ring] - 1 : slot;
    uint32_t previous = next == slot ? slot : rebind->nodes[next].previous;
    rebind->nodes[slot].next = next;
    rebind->nodes[slot].previous = previous;
    rebind->nodes[slot].ring = ring + 1;
    rebind->nodes[previous].next = rebind->nodes[next].previous = slot;
    rebind->rings[ring] = next + 1;
}

/* On a copy, since a failure may spoil the text. */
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

static bool is_within_reach(const sj_slot *slot, const sj_packet *packet)
{
    return packet->sequence > slot->replay.newest &&
           packet->sequence - slot->replay.newest <= REACH;
}

static uint32_t search(sj_session_server *server, uint32_t *first, const sj_address *source,
                       const sj_packet *packet, sj_aead_job *job)
{
    sj_rebind *rebind = &server->rebind;
    uint32_t start = *first;
    for (uint32_t visits = 0, trials = 0; start && visits < MOST_VISITS && trials < MOST_TRIALS;
         visits++) {
        uint32_t id = *first - 1;
        const sj_slot *slot = &server->slots[id];
        if (is_within_reach(slot, packet)) {
            if (!sj_throttle_admits(rebind->throttle, source, server->now)) break;
            trials++;
            if (opens(slot, packet, job)) return id;
            sj_throttle_charge(rebind->throttle, source, server->now);
        }
        *first = rebind->nodes[id].next + 1;
        if (*first == start) break;
    }
    return SJ_NO_ID;
}

static uint32_t search_rings(sj_session_server *server, const sj_address *source,
                             const sj_packet *packet, sj_aead_job *job)
{
    sj_rebind *rebind = &server->rebind;
    uint32_t ring = ring_of(rebind, packet->sequence);
    uint32_t earlier = packet->sequence < REACH ? ring : ring_of(rebind, packet->sequence - REACH);
    uint32_t id = search(server, &rebind->rings[ring], source, packet, job);
    if (id == SJ_NO_ID && earlier != ring)
        id = search(server, &rebind->rings[earlier], source, packet, job);
    return id;
}

uint32_t sj_rebind_find(sj_session_server *server, const sj_datagram *datagram, sj_packet *packet,
                        sj_aead_job *job)
{
    sj_rebind *rebind = &server->rebind;
    /* A handshake packet has no replay window, so it proves nothing new. */
    if (!rebind->nodes || datagram->remote.family == SJ_FAMILY_NONE ||
        sj_packet_read(packet, datagram->data, datagram->size, server->settings.protocol_id,
                       SJ_SIDE_SERVER) != SJ_DROP_NONE ||
        packet->type < SJ_PACKET_KEEP_ALIVE)
        return SJ_NO_ID;
    uint32_t id = sj_rebind_holder(rebind, &datagram->remote, server->now);
    if (id == SJ_NO_ID) {
        id = search_rings(server, &datagram->remote, packet, job);
    } else if (is_within_reach(&server->slots[id], packet) &&
               opens(&server->slots[id], packet, job)) {
        /* One trial, as for any packet from a client's own address, so junk cannot bar the way. */
        rebind->nodes[id].held_until = hold_deadline(server, id);
    } else {
        return SJ_NO_ID;
    }
    if (id != SJ_NO_ID) hold_address(server, id);
    return id;
}
