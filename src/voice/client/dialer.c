#include "voice/client/dialer.h"

#include <sodium.h>
#include <string.h>

sj_result sj_dialer_add(sj_dialer *dialer, const sj_voice_token *token, bool trusted)
{
    uint8_t id[SJ_TOKEN_ID_SIZE];
    sj_token_id(token->secret, id);
    for (uint32_t i = 0; i < dialer->spent_count && i < SJ_DIALER_SPENT; i++)
        if (memcmp(dialer->spent[i], id, sizeof id) == 0) return SJ_ERR_TOKEN_USED;
    for (uint32_t i = 0; i < dialer->token_count; i++) {
        sj_held_token *held = &dialer->tokens[i];
        if (memcmp(held->id, id, sizeof id) != 0) continue;
        if (trusted && !held->trusted) held->token.kind = token->kind;
        held->trusted |= trusted;
        return SJ_ERR_STATE;
    }
    memmove(dialer->tokens + 1, dialer->tokens, (SJ_DIALER_TOKENS - 1) * sizeof *dialer->tokens);
    dialer->tokens[0] = (sj_held_token){.token = *token, .trusted = trusted};
    memcpy(dialer->tokens[0].id, id, sizeof id);
    if (dialer->token_count < SJ_DIALER_TOKENS) dialer->token_count++;
    dialer->turn = 0;
    return SJ_OK;
}

void sj_dialer_drop_untrusted(sj_dialer *dialer)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < dialer->token_count; i++)
        if (dialer->tokens[i].trusted) dialer->tokens[kept++] = dialer->tokens[i];
    sodium_memzero(dialer->tokens + kept, (SJ_DIALER_TOKENS - kept) * sizeof *dialer->tokens);
    dialer->token_count = kept;
    sodium_memzero(dialer->answers, sizeof dialer->answers);
    dialer->answers_taken = 0;
}

static size_t write_request(const sj_dialer *dialer, const sj_held_token *held, uint8_t *data)
{
    bool hashed = held->token.kind == SJ_VOICE_TOKEN_PRIVATE;
    sj_wire request = {.tag = SJ_TAG_REQUEST,
                       .request = {.major = SJ_PROTOCOL_MAJOR, .minor = hashed}};
    memcpy(request.request.token, hashed ? held->id : held->token.secret, SJ_VOICE_SECRET_SIZE);
    memcpy(request.request.key, dialer->keys.public_key, sizeof request.request.key);
    size_t size = sj_wire_write(&request, data);
    if (!hashed) return size;
    sj_exchange_prove(held->token.secret, data, NULL, data + size);
    return size + SJ_PROOF_SIZE;
}

size_t sj_dialer_request(sj_dialer *dialer, uint8_t data[SJ_REQUEST_BYTES + SJ_PROOF_SIZE])
{
    if (!dialer->has_keys) crypto_kx_keypair(dialer->keys.public_key, dialer->keys.secret_key);
    dialer->has_keys = true;
    /* The newest is likeliest to be good, so it has every other turn. */
    uint32_t turn = dialer->turn++, older = dialer->token_count - 1;
    sj_held_token *held = &dialer->tokens[turn % 2 && older ? 1 + turn / 2 % older : 0];
    held->tried = true;
    return write_request(dialer, held, data);
}

/* The token that this Ack can be an answer to, with its request; or NULL. */
static const sj_held_token *match(const sj_dialer *dialer, const uint8_t *ack, size_t size,
                                  uint8_t *request)
{
    for (uint32_t i = 0; i < dialer->token_count; i++) {
        const sj_held_token *held = &dialer->tokens[i];
        bool hashed = held->token.kind == SJ_VOICE_TOKEN_PRIVATE;
        if (!held->tried || size != (hashed ? SJ_ACK_BYTES + SJ_PROOF_SIZE : SJ_ACK_BYTES))
            continue;
        if (!hashed) return held;
        write_request(dialer, held, request);
        if (sj_exchange_verify(held->token.secret, request, ack, ack + SJ_ACK_BYTES)) return held;
    }
    return NULL;
}

sj_answer *sj_dialer_take_ack(sj_dialer *dialer, const uint8_t *data, size_t size)
{
    uint8_t request[SJ_REQUEST_BYTES + SJ_PROOF_SIZE];
    sj_answer answer;
    if (!sj_wire_read(data, size, &answer.ack) || answer.ack.tag != SJ_TAG_ACK) return NULL;
    const sj_held_token *held = match(dialer, data, size, request);
    if (!held) return NULL;
    answer.kind = held->token.kind;
    for (uint32_t i = 0; i < sj_dialer_answer_count(dialer); i++) {
        sj_answer *known = &dialer->answers[i];
        if (known->kind == answer.kind &&
            memcmp(known->ack.ack.key, answer.ack.ack.key, sizeof answer.ack.ack.key) == 0)
            return known;
    }
    if (!sj_exchange_as_client(&answer.cipher, &dialer->keys, answer.ack.ack.key)) return NULL;
    if (answer.kind == SJ_VOICE_TOKEN_PRIVATE)
        sj_exchange_mix(&answer.cipher, held->token.secret, request, data);
    sj_answer *kept = &dialer->answers[dialer->answers_taken++ % SJ_DIALER_ANSWERS];
    *kept = answer;
    sodium_memzero(&answer, sizeof answer);
    return kept;
}

void sj_dialer_forget_keys(sj_dialer *dialer)
{
    sodium_memzero(&dialer->keys, sizeof dialer->keys);
    sodium_memzero(dialer->answers, sizeof dialer->answers);
    dialer->turn = dialer->answers_taken = 0;
    dialer->has_keys = false;
}

void sj_dialer_hang_up(sj_dialer *dialer)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < dialer->token_count; i++) {
        const sj_held_token *held = &dialer->tokens[i];
        if (held->tried)
            memcpy(dialer->spent[dialer->spent_count++ % SJ_DIALER_SPENT], held->id,
                   sizeof held->id);
        else
            dialer->tokens[kept++] = *held;
    }
    sodium_memzero(dialer->tokens + kept, (SJ_DIALER_TOKENS - kept) * sizeof *dialer->tokens);
    dialer->token_count = kept;
    sj_dialer_forget_keys(dialer);
}
