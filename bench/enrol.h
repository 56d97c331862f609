/* Clients for a benchmark's server. */
#ifndef BENCH_ENROL_H
#define BENCH_ENROL_H

#include <sanjuro/sanjuro.h>

/* For a server's config: thousands of clients take a while to connect. */
#define ENROL_TOKEN_SECONDS 600

/*
 * Makes a client, and starts connecting it to `server`, which was made from `server_config`. Or
 * complains; `*client` is the caller's to destroy either way.
 */
bool enrol(const sj_server *server, const sj_server_config *server_config, uint64_t client_id,
           const sj_client_config *config, sj_client **client);

/* A log for a server that is meant to refuse much. Its lines are still formatted. */
void bench_ignore_line(void *context, sj_log_level level, const char *line);

#endif
