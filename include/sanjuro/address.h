/** IPv4 and IPv6 addresses with a port. */
#ifndef SANJURO_ADDRESS_H
#define SANJURO_ADDRESS_H

#include "core.h"

SJ_BEGIN_DECLS

/** Values of sj_address.family. */
enum {
    SJ_FAMILY_NONE = 0,
    SJ_FAMILY_IPV4 = 1,
    SJ_FAMILY_IPV6 = 2
};

/** A plain value that never grows. All zeros is "no address". */
typedef struct sj_address {
    uint8_t host[16]; /**< In written order. IPv4 uses the first four, and the rest are zero. */
    uint16_t port;    /**< In this machine's byte order. */
    uint16_t family;
} sj_address;

/** Room for any address as text, with its terminator. */
#define SJ_ADDRESS_TEXT_SIZE 56

/**
 * Reads `1.2.3.4`, `1.2.3.4:5`, `::1`, `[::1]` or `[::1]:5`. A missing port is 0. Host names and
 * zones are refused: a token can carry neither.
 *
 * @retval SJ_ERR_FORMAT  `error` says which part is wrong, and `address` is zeroed.
 */
SJ_API sj_result sj_address_parse(const char *text, sj_address *address, sj_error *error);

/** Writes the address, leaving out a port of 0, or "none". Returns `text`. */
SJ_API const char *sj_address_format(const sj_address *address, char text[SJ_ADDRESS_TEXT_SIZE]);

/** Compares family, host and port. An IPv4-mapped IPv6 address differs from its IPv4 form. */
SJ_API bool sj_address_equal(const sj_address *a, const sj_address *b);

typedef enum sj_address_scope SJ_INT_ {
    SJ_SCOPE_NONE = 0,       /**< No address. */
    SJ_SCOPE_WILDCARD = 1,   /**< 0.0.0.0, :: */
    SJ_SCOPE_LOOPBACK = 2,   /**< 127/8, ::1 */
    SJ_SCOPE_LINK_LOCAL = 3, /**< 169.254/16, fe80::/10 */
    SJ_SCOPE_SITE_LOCAL = 4, /**< 10/8, 172.16/12, 192.168/16, fc00::/7, fec0::/10 */
    SJ_SCOPE_MULTICAST = 5,  /**< 224/4, 255.255.255.255, ff00::/8 */
    SJ_SCOPE_GLOBAL = 6      /**< Any other unicast address. */
} sj_address_scope;

/** How far an address reaches. */
SJ_API sj_address_scope sj_address_classify(const sj_address *address);

SJ_END_DECLS

#endif
