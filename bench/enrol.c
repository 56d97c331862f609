#include "enrol.h"

#include "bench.h"

bool enrol(const sj_server *server, const sj_server_config *server_config, uint64_t client_id,
           const sj_client_config *config, sj_client **client)
{
    char address[SJ_ADDRESS_TEXT_SIZE];
    const char *servers[] = {sj_address_format(sj_server_address(server), address)};
    sj_token_config grant = {.size = sizeof grant,
                             .protocol_id = server_config->protocol_id,
                             .client_id = client_id,
                             .lifetime_seconds = (int32_t)server_config->token_lifetime_seconds,
                             .private_key = server_config->private_key,
                             .servers = servers,
                             .server_count = 1};
    uint8_t token[SJ_TOKEN_SIZE];
    sj_error error;
    return (sj_token_create(&grant, token, &error) == SJ_OK &&
            sj_client_create(config, client, &error) == SJ_OK &&
            sj_client_connect(*client, token, &error) == SJ_OK) ||
           BENCH_FAIL("%s", error.message);
}

void bench_ignore_line(void *context, sj_log_level level, const char *line)
{
    (void)context, (void)level, (void)line;
}
