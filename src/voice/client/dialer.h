/* The client's side of a relay's handshake: its tokens, and the Acks that have yet to prove true.
 */
#ifndef SJ_VOICE_CLIENT_DIALER_H
#define SJ_VOICE_CLIENT_DIALER_H

#include "voice/secure/exchange.h"

#define SJ_DIALER_TOKENS 4
#define SJ_DIALER_ANSWERS 4
#define SJ_DIALER_SPENT 16

typedef struct sj_held_token {
    sj_voice_token token;
    uint8_t id[SJ_TOKEN_ID_SIZE];
    bool tried;
    bool trusted; /* it came from the application, and not from the token port */
} sj_held_token;

/* Anyone can forge a 2.0 Ack, so it counts only once an envelope opens under its keys. */
typedef struct sj_answer {
    sj_cipher cipher;
    sj_wire ack;
    uint32_t kind;
} sj_answer;

/* Start from all zeros. */
typedef struct sj_dialer {
    sj_held_token tokens[SJ_DIALER_TOKENS]; /* newest first */
    uint32_t token_count, turn;
    /* One pair until a session opens, so that a late Ack is as good as a prompt one. */
    sj_key_pair keys;
    bool has_keys;
    sj_answer answers[SJ_DIALER_ANSWERS];
    uint32_t answers_taken;
    uint8_t spent[SJ_DIALER_SPENT][SJ_TOKEN_ID_SIZE];
    uint32_t spent_count;
} sj_dialer;

/* SJ_OK if it is new, SJ_ERR_STATE if it is held already, or SJ_ERR_TOKEN_USED. */
sj_result sj_dialer_add(sj_dialer *dialer, const sj_voice_token *token, bool trusted);

/* Forgets the tokens that are not trusted, and all answers, which those may have drawn. */
void sj_dialer_drop_untrusted(sj_dialer *dialer);

/* Writes a request with the next token, of which there is one at least, and returns its size. */
size_t sj_dialer_request(sj_dialer *dialer, uint8_t data[SJ_REQUEST_BYTES + SJ_PROOF_SIZE]);

/* Gives the answer that this Ack makes, which may be one that it made before; or NULL. */
sj_answer *sj_dialer_take_ack(sj_dialer *dialer, const uint8_t *data, size_t size);

static inline uint32_t sj_dialer_answer_count(const sj_dialer *dialer)
{
    return dialer->answers_taken < SJ_DIALER_ANSWERS ? dialer->answers_taken : SJ_DIALER_ANSWERS;
}

/* Wipes the keys and the answers, so that nothing already on its way can open a session. */
void sj_dialer_forget_keys(sj_dialer *dialer);

/* The same, and retires the tokens that have been tried. */
void sj_dialer_hang_up(sj_dialer *dialer);

#endif
