/**
 * A network in memory, for tests. It runs on the times that its clients and servers are given, and
 * the same seed and traffic give the same losses and delays on every platform. Tokens still expire
 * by the wall clock, which a server's config can replace. To add such faults to real sockets
 * instead, see sj_client_simulate() and sj_server_simulate().
 */
#ifndef SANJURO_SIMULATOR_H
#define SANJURO_SIMULATOR_H

#include "transport.h"

SJ_BEGIN_DECLS

/** What happens to datagrams in one direction. All zeros is a perfect link. */
typedef struct sj_conditions {
    uint32_t size;
    /** Picks the random sequence. Setting conditions restarts it. */
    uint32_t seed;
    /** One-way delay, up to an hour. */
    uint64_t latency_ns;
    /** Each datagram's delay varies evenly by up to this much either way, which can reorder. */
    uint64_t jitter_ns;
    /** Chances from 0 to 1 that a datagram is lost, arrives twice, or is held back. */
    double loss, duplication, reordering;
    /** The most that a second copy or a held-back datagram is late. Default 50 ms. */
    uint64_t straggle_ns;
    /** Rate of the link, counting IP and UDP headers. Default: unlimited. */
    uint64_t bits_per_second;
    /** A datagram that would wait longer than this for the link is dropped. Default 100 ms. */
    uint64_t queue_ns;
} sj_conditions;

typedef struct sj_simulator sj_simulator;

/**
 * Makes an empty network. `allocator` may be NULL. The network and everything attached to it belong
 * to one thread at a time. `*simulator` is NULL on failure.
 *
 * @retval SJ_ERR_CONFIG  `allocator` has a wrong `size`, or lacks a function.
 * @retval SJ_ERR_SYSTEM  libsodium did not start.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_simulator_create(const sj_allocator *allocator, sj_simulator **simulator,
                                     sj_error *error);

/** Frees the network. Destroy the clients and servers on it first. Accepts NULL. */
SJ_API void sj_simulator_destroy(sj_simulator *simulator);

/**
 * Gives the transport of the node at `address`, adding the node if it is new. Put it in a client's
 * or server's config, or call it yourself. It lasts as long as the simulator. A datagram for an
 * address with no node is lost, as is one for a node that has 65,536 waiting.
 *
 * @retval SJ_ERR_FORMAT  `address` does not parse.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_simulator_attach(sj_simulator *simulator, const char *address,
                                     const sj_transport **transport);

/**
 * Sets what happens to the datagrams that the node at `address` sends from now on, or, if `address`
 * is NULL, that every present and future node sends. Each node has a link and a random sequence of
 * its own. NULL `conditions` is a perfect link.
 *
 * @retval SJ_ERR_CONFIG  `error` names the field, or says that there is no such node.
 */
SJ_API sj_result sj_simulator_set(sj_simulator *simulator, const char *address,
                                  const sj_conditions *conditions, sj_error *error);

SJ_END_DECLS

#endif
