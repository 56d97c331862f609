#include "base/address.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/index.h"
#include "base/memory.h"
#include "net/shaper.h"

#include <sodium.h>

#define FIRST_CAPACITY 16

typedef struct node {
    sj_transport transport;
    sj_simulator *simulator;
    sj_address address;
    uint32_t number;
    sj_shaper uplink;
    sj_timeline inbound;
} node;

/* Nodes never move, since callers hold their transports; this directory of them does. */
typedef struct listing {
    sj_address address;
    node *node;
} listing;

struct sj_simulator {
    sj_allocator allocator;
    sj_conditions conditions; /* for nodes yet to come */
    listing *listings;
    uint32_t count;
    uint32_t capacity;
    sj_index index;
};

static node *find_node(const sj_simulator *simulator, sj_address address)
{
    sj_address_normalize(&address);
    uint32_t id = simulator->count ? sj_index_find(&simulator->index, &address) : SJ_NO_ID;
    return id == SJ_NO_ID ? NULL : simulator->listings[id].node;
}

static sj_result node_send(void *context, const sj_datagram *datagram, uint64_t now)
{
    node *from = context;
    node *to = find_node(from->simulator, datagram->remote);
    sj_datagram arriving = {datagram->data, datagram->size, from->address, datagram->remote};
    sj_shaper_send(&from->uplink, &arriving, now, to ? &to->inbound : NULL,
                   &from->simulator->allocator);
    return SJ_OK;
}

static sj_result node_receive(void *context, sj_datagram *datagram, uint64_t now)
{
    node *at = context;
    const sj_datagram *arrived = sj_timeline_take(&at->inbound, now);
    if (!arrived) return SJ_ERR_EMPTY;
    datagram->size = (size_t)sj_min(datagram->size, arrived->size);
    memcpy(datagram->data, arrived->data, datagram->size);
    datagram->remote = arrived->remote;
    datagram->local = at->address;
    return SJ_OK;
}

static void free_directory(sj_simulator *simulator)
{
    sj_index_free(&simulator->index, &simulator->allocator);
    sj_release(&simulator->allocator, simulator->listings, simulator->capacity * sizeof(listing));
}

static bool grow_directory(sj_simulator *simulator)
{
    sj_simulator grown = *simulator;
    grown.capacity = simulator->capacity ? 2 * simulator->capacity : FIRST_CAPACITY;
    grown.listings = sj_allocate_zeroed(&grown.allocator, grown.capacity, sizeof(listing));
    if (!grown.listings) return false;
    if (!sj_index_init(&grown.index, &grown.allocator, grown.capacity, grown.listings,
                       sizeof(sj_address), sizeof(listing))) {
        free_directory(&grown);
        return false;
    }
    for (uint32_t id = 0; id < grown.count; id++) {
        grown.listings[id] = simulator->listings[id];
        sj_index_add(&grown.index, id);
    }
    free_directory(simulator);
    *simulator = grown;
    return true;
}

static node *add_node(sj_simulator *simulator, const sj_address *address)
{
    if (simulator->count == simulator->capacity && !grow_directory(simulator)) return NULL;
    node *added = sj_allocate(&simulator->allocator, sizeof *added);
    if (!added) return NULL;
    *added = (node){.transport = {sizeof(sj_transport), added, node_send, node_receive},
                    .simulator = simulator,
                    .address = *address,
                    .number = simulator->count++};
    sj_shaper_set(&added->uplink, &simulator->conditions, added->number);
    simulator->listings[added->number] = (listing){*address, added};
    sj_index_add(&simulator->index, added->number);
    return added;
}

sj_result sj_simulator_create(const sj_allocator *allocator, sj_simulator **simulator,
                              sj_error *error)
{
    if (!simulator) return sj_fail(error, SJ_ERR_ARGUMENT, "simulator is NULL");
    *simulator = NULL;
    if (sodium_init() < 0) return sj_fail(error, SJ_ERR_SYSTEM, "libsodium did not start");
    sj_allocator loaded;
    sj_result result = sj_allocator_load(&loaded, allocator, error);
    if (result != SJ_OK) return result;
    *simulator = sj_allocate_zeroed(&loaded, 1, sizeof **simulator);
    if (!*simulator) return sj_fail(error, SJ_ERR_MEMORY, "out of memory");
    (*simulator)->allocator = loaded;
    return SJ_OK;
}

void sj_simulator_destroy(sj_simulator *simulator)
{
    if (!simulator) return;
    for (uint32_t id = 0; id < simulator->count; id++) {
        node *listed = simulator->listings[id].node;
        sj_timeline_free(&listed->inbound, &simulator->allocator);
        sj_release(&simulator->allocator, listed, sizeof *listed);
    }
    free_directory(simulator);
    sj_release(&simulator->allocator, simulator, sizeof *simulator);
}

sj_result sj_simulator_attach(sj_simulator *simulator, const char *address,
                              const sj_transport **transport)
{
    if (!simulator || !transport) return SJ_ERR_ARGUMENT;
    *transport = NULL;
    sj_address parsed;
    sj_result result = sj_address_parse(address, &parsed, NULL);
    if (result != SJ_OK) return result;
    node *found = find_node(simulator, parsed);
    if (!found) found = add_node(simulator, &parsed);
    if (!found) return SJ_ERR_MEMORY;
    *transport = &found->transport;
    return SJ_OK;
}

sj_result sj_simulator_set(sj_simulator *simulator, const char *address,
                           const sj_conditions *conditions, sj_error *error)
{
    if (!simulator) return sj_fail(error, SJ_ERR_ARGUMENT, "simulator is NULL");
    sj_conditions loaded;
    sj_result result = sj_conditions_load(&loaded, conditions, error);
    if (result != SJ_OK) return result;
    if (!address) {
        simulator->conditions = loaded;
        for (uint32_t id = 0; id < simulator->count; id++)
            sj_shaper_set(&simulator->listings[id].node->uplink, &loaded, id);
        return SJ_OK;
    }
    sj_address parsed;
    result = sj_address_from_config("address", address, &parsed, error);
    if (result != SJ_OK) return result;
    node *found = find_node(simulator, parsed);
    if (!found) return sj_fail(error, SJ_ERR_CONFIG, "address: there is no node at %s", address);
    sj_shaper_set(&found->uplink, &loaded, found->number);
    return SJ_OK;
}
