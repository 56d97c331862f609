/* Carries datagrams between nodes, and mistreats them as the weather says. */
#include "simulation.h"

#include "base/bytes.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_PORT 40000
#define LONGEST_DELAY_MS 400
/* Only a connection request and its response are this large and start with such a byte. */
#define IS_HANDSHAKE(p) ((p)->size > 300 && ((p)->data[0] & 15) <= 3)

static packet *copy_of(const packet *head, const uint8_t *data)
{
    packet *copy = malloc(sizeof *copy + head->size);
    if (!copy) abort();
    *copy = *head;
    memcpy(copy->data, data, head->size);
    return copy;
}

static void corrupt(packet *p)
{
    tallies[FAULT_CORRUPT]++;
    uint32_t size = (uint32_t)p->size, kind = below(4);
    if (kind == 0) {
        p->size = below(size);
        return;
    }
    /* The first bytes are read before anything is authenticated. */
    uint32_t at = below(kind == 1 && size > 8 ? 8 : size);
    p->data[at] ^= (uint8_t)(1 + below(255));
}

/* Takes ownership. */
static void post(packet *p)
{
    node *to = p->to.host[3] < STRANGER ? &sim.nodes[p->to.host[3]] : NULL;
    if (!to || !sj_address_equal(&to->address, &p->to) || sim.now < to->deaf_until) {
        tallies[FAULT_PARTITION] += to && sim.now < to->deaf_until;
        free(p);
        return;
    }
    if (chance(sim.weather.corruption)) corrupt(p);
    p->due = sim.now + sim.weather.latency;
    if (chance(sim.weather.delay)) p->due += below(LONGEST_DELAY_MS) * MS;
    packet **link = &to->inbox;
    while (*link && (*link)->due <= p->due)
        link = &(*link)->next;
    tallies[FAULT_REORDER] += *link && sj_address_equal(&(*link)->from, &p->from);
    p->next = *link;
    *link = p;
}

static sj_result send_datagram(void *context, const sj_datagram *datagram, uint64_t now)
{
    const node *from = context;
    (void)now;
    tallies[SEEN_DATAGRAM]++;
    digest(sim.now + datagram->size + datagram->remote.host[3]);
    /* The end of a sealed datagram is its tag, which depends on all the rest. */
    if (datagram->size >= 8) digest(sj_load64(datagram->data + datagram->size - 8));

    packet head = {.from = from->address, .to = datagram->remote, .size = datagram->size};
    packet *p = copy_of(&head, datagram->data);
    /* Recorded even if it is then lost: a replay may be the first copy to arrive. */
    if (sim.weather.replay && chance(IS_HANDSHAKE(p) ? 700 : 100)) {
        packet **place = &sim.archive[below(ARCHIVE_SIZE)];
        free(*place);
        *place = copy_of(p, p->data);
    }
    if (sim.now < from->mute_until || chance(sim.weather.loss)) {
        tallies[sim.now < from->mute_until ? FAULT_PARTITION : FAULT_LOSS]++;
        free(p);
        return SJ_OK;
    }
    if (chance(sim.weather.duplication)) {
        tallies[FAULT_DUPLICATE]++;
        post(copy_of(p, p->data));
    }
    post(p);
    return SJ_OK;
}

static sj_result receive_datagram(void *context, sj_datagram *datagram, uint64_t now)
{
    node *at = context;
    packet *p;
    (void)now;
    for (;; free(p)) {
        p = at->inbox;
        if (!p || p->due > sim.now) return SJ_ERR_EMPTY;
        at->inbox = p->next;
        if (!at->tap || at->tap(at, p)) break;
    }
    if (p->size < datagram->size) datagram->size = p->size;
    memcpy(datagram->data, p->data, datagram->size);
    datagram->remote = p->from;
    free(p);
    return SJ_OK;
}

void network_replay(void)
{
    const packet *old = sim.archive[below(ARCHIVE_SIZE)];
    if (!old) return;
    packet *p = copy_of(old, old->data);
    uint32_t kind = below(3), someone = FIRST_PLAYER + below(sim.player_count);
    if (kind == 0) p->from = sim.nodes[chance(500) ? STRANGER : someone].address;
    if (kind == 1 && old->to.host[3] < FIRST_PLAYER)
        someone = FIRST_MACHINE + below(sim.machine_count);
    if (kind == 1) p->to = sim.nodes[someone].address;
    tallies[!sj_address_equal(&p->from, &old->from) ? FAULT_REPLAY_FROM
            : !sj_address_equal(&p->to, &old->to)   ? FAULT_REPLAY_TO
                                                    : FAULT_REPLAY]++;
    post(p);
}

void network_forget(node *at)
{
    for (packet *p; (p = at->inbox);) {
        at->inbox = p->next;
        free(p);
    }
}

void network_readdress(node *at)
{
    at->address.port++;
    if (chance(500)) at->address.host[2]++;
}

bool node_runs(const node *at)
{
    tallies[FAULT_STALL] += sim.now < at->stalled_until;
    return sim.now >= at->stalled_until;
}

void network_open(void)
{
    for (int i = 0; i < NODES; i++) {
        node *at = &sim.nodes[i];
        at->transport = (sj_transport){sizeof at->transport, at, send_datagram, receive_datagram};
        at->address = (sj_address){{10, 0, 0, (uint8_t)i}, FIRST_PORT, SJ_FAMILY_IPV4};
    }
}

void network_close(void)
{
    for (int i = 0; i < NODES; i++)
        network_forget(&sim.nodes[i]);
    for (int i = 0; i < ARCHIVE_SIZE; i++)
        free(sim.archive[i]);
}
