/**
 * Gets connect tokens from the matcher. After sj_fleet_fetcher_start(), each frame:
 *
 *     sj_fleet_outcome outcome = sj_fleet_fetcher_poll(fetcher, sj_now(), token, &error);
 *     if (outcome == SJ_FLEET_TOKEN) sj_client_connect(client, token, &error);
 *     else if (outcome > SJ_FLEET_TOKEN) show(error.message);
 */
#ifndef SANJURO_FLEET_FETCHER_H
#define SANJURO_FLEET_FETCHER_H

#include "../token.h"
#include "http.h"

SJ_BEGIN_DECLS

typedef struct sj_fleet_fetcher sj_fleet_fetcher;

typedef struct sj_fleet_request {
    uint32_t size;
    /** How many bytes `user_data` holds: at most SJ_USER_DATA_SIZE. */
    uint32_t user_data_size;
    /** Whom a backend asks for. With no credential, 0 lets a `--dev` matcher choose. */
    uint64_t client_id;
    /** How long to keep trying. Default 15 s. */
    uint64_t timeout_ns;
    /** A player's credential, from your login service. It gives the client id. */
    const char *jwt;
    /** Or a trusted backend's. Never ship one in a game. */
    const char *api_key;
    /** A group of servers, such as a region or a mode. Default: "default". */
    const char *pool;
    /** Bytes that only servers can read. Not with a `jwt`. */
    const void *user_data;
} sj_fleet_request;

/** Every value above SJ_FLEET_TOKEN is a failure, in later releases too. */
typedef enum sj_fleet_outcome SJ_INT_ {
    SJ_FLEET_IDLE = 0,         /**< No request is under way. */
    SJ_FLEET_PENDING = 1,      /**< Poll again. */
    SJ_FLEET_TOKEN = 2,        /**< The token has been written. */
    SJ_FLEET_UNAUTHORIZED = 3, /**< The credential is missing, wrong or expired: log in again. */
    SJ_FLEET_REFUSED = 4,      /**< The matcher found the request wrong. */
    SJ_FLEET_NO_ROOM = 5,      /**< No server in the pool had a seat in time. */
    SJ_FLEET_RATE_LIMITED = 6, /**< This caller has asked too often. */
    SJ_FLEET_UNAVAILABLE = 7,  /**< No matcher was reached, or was in working order, in time. */
    SJ_FLEET_UNTRUSTED = 8,    /**< The certificate did not verify. */
    SJ_FLEET_BAD_REPLY = 9     /**< What answered is not a matcher. */
} sj_fleet_outcome;

/**
 * Sends nothing yet. `*fetcher` is NULL on failure.
 *
 * @retval SJ_ERR_CONFIG  `error` names the field.
 * @retval SJ_ERR_SYSTEM  libcurl did not start.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_fleet_fetcher_create(const sj_fleet_matchers *matchers,
                                         sj_fleet_fetcher **fetcher, sj_error *error);

/** Abandons any request, at once. Accepts NULL. */
SJ_API void sj_fleet_fetcher_destroy(sj_fleet_fetcher *fetcher);

/**
 * Asks for one token. Failed connections, 429 and 5xx are tried again until `timeout_ns`, with
 * random, growing pauses that respect Retry-After. A fetcher serves any number of requests in
 * turn, over the connection that it has.
 *
 * @retval SJ_ERR_CONFIG  `error` names the field.
 * @retval SJ_ERR_STATE   A request is under way.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_fleet_fetcher_start(sj_fleet_fetcher *fetcher, const sj_fleet_request *request,
                                        uint64_t now, sj_error *error);

/**
 * Moves the request along. Its end is given once, and the fetcher is then idle. On failure `error`
 * has the cause, in the matcher's own words if it gave any. Wipe the token after use.
 */
SJ_API sj_fleet_outcome sj_fleet_fetcher_poll(sj_fleet_fetcher *fetcher, uint64_t now,
                                              uint8_t token[SJ_TOKEN_SIZE], sj_error *error);

/** Abandons any request. A seat that it has reserved is free again when its token expires. */
SJ_API void sj_fleet_fetcher_cancel(sj_fleet_fetcher *fetcher);

SJ_END_DECLS

#endif
