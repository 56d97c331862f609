/*
 * Finds the connection that a packet from a new address belongs to. Packets carry no connection id,
 * but their sequence is a little ahead of that connection's newest, and Sanjuro's clients start
 * theirs at random. So slots are kept in rings by sequence, and junk rarely costs a decryption.
 *
 * An address belongs to the first connection there, but others can share it: a packet that is not
 * the owner's is looked for like a stranger's. Were addresses exclusive, a thief who had raced one
 * packet could take the victim's and bar the way back, and a NAT that swapped ports would cut off
 * both.
 */
#ifndef SJ_SESSION_REBIND_H
#define SJ_SESSION_REBIND_H

#include "session/packet.h"
#include "session/throttle.h"

typedef struct sj_rebind_node {
    uint32_t next, previous;
    uint32_t ring; /* 1 + its place in `rings`, or 0 */
} sj_rebind_node;

/* All zeros is a server that follows nobody. */
typedef struct sj_rebind {
    sj_rebind_node *nodes; /* by slot */
    uint32_t *rings;       /* 1 + the slot to try first, or 0 */
    uint32_t capacity, ring_count;
    uint64_t secret;
    sj_throttle *throttle; /* not that of requests, which tiny datagrams could then exhaust */
    uint8_t *copies;       /* of the batch being received */
} sj_rebind;

struct sj_session_server;

/* Free it even if this fails. */
bool sj_rebind_init(sj_rebind *rebind, const sj_allocator *allocator, uint32_t capacity);
void sj_rebind_free(sj_rebind *rebind, const sj_allocator *allocator);

/* Call it whenever a slot's newest sequence may have changed. */
void sj_rebind_track(sj_rebind *rebind, uint32_t slot, uint64_t newest);
void sj_rebind_forget(sj_rebind *rebind, uint32_t slot);

/* Call it before any of a batch is opened, since a failure to open may spoil the text. */
void sj_rebind_keep(sj_rebind *rebind, const sj_datagram *datagrams, size_t count);

/*
 * Gives the slot, other than `tried`, for which the datagram at `place` in the batch is authentic
 * and the newest yet, with `packet` and `job` opened in the copy; or SJ_NO_ID.
 */
uint32_t sj_rebind_find(struct sj_session_server *server, const sj_datagram *datagram, size_t place,
                        uint32_t tried, sj_packet *packet, sj_aead_job *job);

#endif
