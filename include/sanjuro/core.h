/** Results, errors, time, memory and logging: what every other header builds on. */
#ifndef SANJURO_CORE_H
#define SANJURO_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SJ_VERSION_MAJOR 1
#define SJ_VERSION_MINOR 0
#define SJ_VERSION_PATCH 0

/* Marks an exported function. On Windows the build lists these in a .def file, so a program needs
 * no macro to say whether it links the DLL or the static library. */
#if defined(__GNUC__) && !defined(_WIN32)
#define SJ_API __attribute__((visibility("default")))
#else
#define SJ_API
#endif

#ifdef __cplusplus
#define SJ_BEGIN_DECLS extern "C" {
#define SJ_END_DECLS }
/* Without it, C++ may assume that an enumeration never holds a value of a later release. */
#define SJ_INT_ : int
#else
#define SJ_INT_
#define SJ_BEGIN_DECLS
#define SJ_END_DECLS
#endif

SJ_BEGIN_DECLS

/** The version of the library that is running, such as "1.0.0". The text is static. */
SJ_API const char *sj_version(void);

/** The same as major * 1,000,000 + minor * 1000 + patch. */
SJ_API uint32_t sj_version_number(void);

typedef enum sj_result SJ_INT_ {
    SJ_OK = 0,
    SJ_ERR_ARGUMENT = 1,        /**< A required pointer is NULL, or a value is out of range. */
    SJ_ERR_CONFIG = 2,          /**< A config field is wrong; the sj_error names it. */
    SJ_ERR_UNSUPPORTED = 3,     /**< The caller set a field that this release does not know. */
    SJ_ERR_MEMORY = 4,          /**< The allocator returned NULL. */
    SJ_ERR_STATE = 5,           /**< The object cannot do that now. */
    SJ_ERR_FULL = 6,            /**< There is no room now; try again later. */
    SJ_ERR_EMPTY = 7,           /**< Nothing is waiting. */
    SJ_ERR_TOO_LARGE = 8,       /**< It could never fit. */
    SJ_ERR_GONE = 9,            /**< The other end has left. */
    SJ_ERR_FORMAT = 10,         /**< An address, key or token is malformed. */
    SJ_ERR_WRONG_KEY = 11,      /**< The token was not sealed with this key, or was altered. */
    SJ_ERR_TOKEN_USED = 12,     /**< The token has already opened a connection. */
    SJ_ERR_NO_ROUTE = 13,       /**< This machine has no way to reach that address. */
    SJ_ERR_SYSTEM = 14,         /**< The operating system or the transport failed. */
    SJ_ERR_BAD_MESSAGE = 15,    /**< The message's serialize function refused it. */
    SJ_ERR_WRONG_PROTOCOL = 16, /**< The token is for another game, or another schema. */
    SJ_ERR_PARTIAL = 17         /**< A broadcast reached all clients but some: do not repeat it. */
} sj_result;

/* If this line does not compile, turn off -fshort-enums. */
typedef char sj_enumerations_are_ints_[sizeof(sj_result) == sizeof(int) ? 1 : -1];

/** A few static words for a result, such as "no room now". Never NULL. */
SJ_API const char *sj_result_text(sj_result result);

/**
 * One line for a person that names the cause of a failure. It never holds a secret. Functions that
 * take one accept NULL, and write it only when they fail. It never grows.
 */
typedef struct sj_error {
    char message[256];
} sj_error;

#define SJ_MILLISECOND UINT64_C(1000000)
#define SJ_SECOND UINT64_C(1000000000)
/** The deadline of something that has nothing scheduled. */
#define SJ_NEVER UINT64_MAX

/** The system's monotonic clock, in nanoseconds from an arbitrary start. */
SJ_API uint64_t sj_now(void);

/** Returns Unix time in seconds. Only token expiry reads it. */
typedef uint64_t (*sj_wall_clock_fn)(void *context);

/** Replaces malloc and free. The struct is copied; `context` must outlive its user. */
typedef struct sj_allocator {
    size_t size;
    void *context;
    /** Returns memory aligned to 8 bytes or more, or NULL. `bytes` is never 0. */
    void *(*allocate)(void *context, size_t bytes);
    /** `memory` is never NULL, and `bytes` is what was asked for. */
    void (*release)(void *context, void *memory, size_t bytes);
} sj_allocator;

typedef enum sj_log_level SJ_INT_ {
    SJ_LOG_ERROR = 1,   /**< Something on this machine is broken. */
    SJ_LOG_WARNING = 2, /**< A client was refused, or something could not be sent. */
    SJ_LOG_INFO = 3     /**< A connection began or ended. */
} sj_log_level;

/**
 * Takes one line, with no newline and no secret, borrowed until it returns. Lines that a stranger
 * can cause are rate-limited. Where a config has no log function, errors and warnings go to
 * standard error.
 */
typedef void (*sj_log_fn)(void *context, sj_log_level level, const char *line);

SJ_END_DECLS

#endif
