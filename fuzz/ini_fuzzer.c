/*
 * The voice programs' files. Whatever voice.ini or voicechat.ini says, the settings are usable and
 * can be saved; whatever a WAV file holds, its samples are in range and the same when repeated.
 */
#include "harness.h"

#include "../apps/voice/ini/client_ini.h"
#include "../apps/voice/ini/relay_ini.h"
#include "../apps/voice/wav.h"
#include "voice/scene/settings.h"

enum {
    CLIENT_INI,
    RELAY_INI,
    WAV,
    KINDS
};

typedef struct page {
    char text[16384];
    size_t size;
} page;

static void put(void *context, const char *line)
{
    page *out = context;
    CHECK(!strpbrk(line, "\r\n") && strlen(line) + 2 <= sizeof out->text - out->size);
    out->size +=
        (size_t)snprintf(out->text + out->size, sizeof out->text - out->size, "%s\n", line);
}

static void warn(void *context, const char *line)
{
    fuzz_log(context, SJ_LOG_WARNING, line);
}

static void rewrite(bool for_relay, page *in, page *out)
{
    struct ini_source source = {.name = "fuzz.ini", .warn = warn};
    sj_error error = {""};
    bool readable;
    if (in->size) source.file = fmemopen(in->text, in->size, "rb");
    CHECK(source.file || !in->size);
    out->size = 0;
    if (for_relay) {
        struct relay_ini ini;
        sj_voice_settings loaded;
        readable = relay_ini_read(&source, &ini, &error);
        CHECK(sj_settings_load(&loaded, &ini.settings, NULL) == SJ_OK);
        CHECK(ini.audio_port <= UINT16_MAX && ini.control_port <= UINT16_MAX);
        /* It is never printed, so it cannot be read back. */
        ini.ipc_secret[0] = '\0';
        relay_ini_write(&ini, put, out);
    } else {
        struct client_ini ini;
        readable = client_ini_read(&source, &ini, &error);
        CHECK(ini.master_volume >= 0 && ini.master_volume <= 4 && ini.audio_port <= UINT16_MAX);
        CHECK(client_ini_key_code(ini.ptt_key) <= UINT8_MAX);
        client_ini_write(&ini, put, out);
    }
    if (!readable) fuzz_check_error(&error);
    if (source.file) fclose(source.file);
}

/* It reads standard input and complains on standard error, so both are swapped meanwhile. */
static void play(page *in)
{
    static float samples[2][sizeof in->text];
    char complaint[256] = "";
    FILE *real_input = stdin, *real_errors = stderr;
    FILE *input = fmemopen(in->text, in->size, "rb");
    FILE *errors = fmemopen(complaint, sizeof complaint, "w");
    struct wav_reader wav;
    CHECK(input && errors);
    stdin = input;
    stderr = errors;
    bool opened = wav_open(&wav, "-");
    stdin = real_input;
    stderr = real_errors;
    fclose(errors);
    CHECK(opened == !*complaint);
    if (opened) {
        size_t count = wav_read(&wav, samples[0], in->size);
        CHECK(wav.rate >= 8000 && wav.rate <= 192000 && count < in->size);
        CHECK(wav_rewind(&wav) && wav_read(&wav, samples[1], in->size) == count);
        for (size_t i = 0; i < count; i++)
            CHECK(samples[0][i] >= -1 && samples[0][i] <= 1 && samples[0][i] == samples[1][i]);
    }
    wav_close(&wav);
}

void fuzz_run(void)
{
    static page given, saved, saved_again;
    fuzz_step step;
    fuzz_next(&step);
    given.size = step.size < sizeof given.text ? step.size : sizeof given.text;
    memcpy(given.text, step.data, given.size);
    if (step.op % KINDS == WAV) {
        if (given.size) play(&given);
        return;
    }
    rewrite(step.op % KINDS == RELAY_INI, &given, &saved);
    rewrite(step.op % KINDS == RELAY_INI, &saved, &saved_again);
    CHECK(strcmp(saved.text, saved_again.text) == 0);
}

void fuzz_write_seeds(void)
{
    static page nothing, defaults;
    for (unsigned for_relay = 0; for_relay < 2; for_relay++) {
        rewrite(for_relay, &nothing, &defaults);
        seed_begin(for_relay ? "relay" : "client");
        seed_step(for_relay, 0, defaults.text, defaults.size);
    }
    seed_begin("wav-pcm");
    SEED(WAV, 0,
         "RIFF....WAVEfmt \x10\0\0\0\1\0\2\0\x40\x1f\0\0......\x10\0"
         "LIST\1\0\0\0..data\x08\0\0\0\xff\x7f\xff\x7f\0\x80\0\x80");
    seed_begin("wav-float"); /* extensible, with a NaN and a 2 */
    SEED(WAV, 0,
         "RIFF....WAVEfmt \x1a\0\0\0\xfe\xff\1\0\x80\xbb\0\0......\x20\0........\3\0"
         "data\0\0\0\0\0\0\xc0\x7f\0\0\0\x40");
    seed_begin("utf16");
    SEED(0, 0,
         "\xff\xfe"
         "d\0e\0a\0f\0e\0n\0=\0"
         "1\0\r\0\n\0");
    seed_begin("quotes");
    SEED(0, 0, "input_device = \"'USB'\"\noutput_device = ' USB '\n");
    seed_begin("mistakes");
    SEED(1, 0, "\xef\xbb\xbf[audio]\r\nbitrat = 1 ; why\r\nbitrate = \"9e9\"\r\n[x\r\n");
}
