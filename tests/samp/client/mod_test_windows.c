/* Plays the game: loads the real VoiceChat.asi, which the variable MOD names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stage.h"
#include "support/test.h"
#include "town.h"

#define LOG "voicechat.log"
#define OLD_LOG "voicechat.old.log"
#define INI "voicechat.ini"
#define OPEN_MICROPHONE "vad_enabled = true\n"
/* Keys that other programs ignore: F13 to F15. */
#define KEYS "vad_enabled = false\nptt_key = 0x7c\nptt_key2 = 0x7d\nmute_key = 0x7e\n"
/* Less than the relay takes to give up on a silent player, so only a goodbye is in time. */
#define PATIENCE (10 * SJ_SECOND)

#define AWAIT(condition)                                                                           \
    for (uint64_t end = sj_now() + PATIENCE; !(condition); step())                                 \
        if (sj_now() > end) fail_msg("never true: %s\n%.600s", #condition, stage_read(LOG))

static struct town town;
static HMODULE mod;
static int (*on_packet)(const unsigned char *data, unsigned size);
static int (*stop)(void);

static void step(void)
{
    town_step(&town);
    stage_pump();
}

static unsigned logged(const char *text)
{
    unsigned count = 0;
    for (const char *at = stage_read(LOG); (at = strstr(at, text)); at++)
        count++;
    return count;
}

static void configure(const char *host, unsigned cmd_port, const char *more)
{
    char text[512];
    snprintf(text, sizeof text,
             "relay_ip = %s\naudio_port = %u\ncmd_port = %u\nnoise_suppress = false\n%s", host,
             (unsigned)sj_voice_relay_audio_address(town.relay)->port, cmd_port, more);
    stage_write(INI, text);
}

static void load(void)
{
    mod = LoadLibraryA(getenv("MOD"));
    assert_non_null(mod);
    FARPROC found[] = {GetProcAddress(mod, "VoiceChat_OnPacket"),
                       GetProcAddress(mod, "VoiceChat_Stop")};
    assert_true(found[0] && found[1]);
    memcpy(&on_packet, &found[0], sizeof on_packet);
    memcpy(&stop, &found[1], sizeof stop);
}

static void unload(void)
{
    assert_int_equal(stop(), 1);
    assert_true(FreeLibrary(mod));
    mod = NULL;
    assert_null(GetModuleHandleA("VoiceChat.asi"));
}

static sj_voice_token give_through_game(uint32_t kind)
{
    sj_voice_token token = town_admit(&town, PLAYER, kind);
    unsigned char packet[36] = {220, PLAYER, [35] = (unsigned char)kind};
    memcpy(packet + 3, token.secret, sizeof token.secret);
    assert_int_equal(on_packet(packet, 34), 0);
    assert_int_equal(on_packet(packet, kind == SJ_VOICE_TOKEN_PRIVATE ? 36 : 35), 1);
    return token;
}

static sj_voice_token give_by_cmd_port(void)
{
    static const char before_port[] = "on UDP port ";
    AWAIT(logged(before_port));
    const char *port = strstr(stage_read(LOG), before_port) + strlen(before_port);
    sj_voice_token token = town_admit(&town, PLAYER, SJ_VOICE_TOKEN_CLEAR);
    stage_send_token((unsigned)strtoul(port, NULL, 10), &token);
    return token;
}

static void await_speech(void)
{
    town.heard = 0;
    AWAIT(town.heard >= 10);
}

/* Whether no speech reaches the neighbour for `ms`. */
static bool stays_silent(unsigned ms)
{
    uint64_t frames = town_frames(&town);
    for (uint64_t end = sj_now() + ms * SJ_MILLISECOND; sj_now() < end;)
        step();
    return town_frames(&town) == frames;
}

static void converse_and_leave(const sj_voice_token *token)
{
    await_speech();
    sj_voice_audio_set(town.audio, SJ_VOICE_KNOB_TALK_KEY, 1);
    AWAIT(town.heard >= 100);
    unload();
    AWAIT(!town.player_is_connected);
    assert_true(stage_played(NEIGHBOUR_HZ) >= 5);
    assert_true(stage_played(523) > 0); /* The tune for connecting begins so. */

    char text[SJ_VOICE_TOKEN_TEXT_SIZE];
    sj_voice_token_encode(token, text);
    text[16] = '\0';
    assert_int_equal(logged(text + 4), 0);
}

static void a_token_on_the_cmd_port_lets_the_player_talk_and_hear(void **state)
{
    (void)state;
    configure("localhost", 0, OPEN_MICROPHONE);
    load();
    AWAIT(logged("speakers: working"));
    assert_int_equal(logged("microphone: working"), 0);
    sj_voice_token token = give_by_cmd_port();
    converse_and_leave(&token);
}

static void a_private_token_through_the_game_works_early_and_with_a_busy_port(void **state)
{
    (void)state;
    unsigned port;
    SOCKET squatter = stage_bind(&port);
    configure("127.0.0.1", port, OPEN_MICROPHONE);
    load();
    sj_voice_token token = give_through_game(SJ_VOICE_TOKEN_PRIVATE);
    converse_and_leave(&token);
    assert_int_equal(logged("protocol 2.1"), 1);
    closesocket(squatter);
}

static void tap_mute(const char *outcome)
{
    stage_key(VK_F15, true);
    AWAIT(logged(outcome));
    stage_key(VK_F15, false);
}

static void keys_gate_the_sound_while_the_game_has_the_focus(void **state)
{
    (void)state;
    if (!stage_focus(true)) skip();
    configure("127.0.0.1", 0, KEYS);
    load();
    give_through_game(SJ_VOICE_TOKEN_CLEAR);
    AWAIT(logged("microphone: working"));
    assert_true(stays_silent(300));
    for (BYTE key = VK_F13; key <= VK_F14; key++) {
        stage_key(key, true);
        await_speech();
        stage_key(key, false);
        AWAIT(stays_silent(300));
    }

    stage_key(VK_F13, true);
    await_speech();
    tap_mute("is muted");
    AWAIT(stays_silent(500));
    tap_mute("is no longer muted");
    await_speech();

    stage_focus(false);
    AWAIT(stays_silent(300));
    stage_key(VK_F15, true);
    assert_true(stays_silent(200));
    stage_key(VK_F15, false);
    assert_true(stage_focus(true));
    await_speech();
    unload();
    assert_true(stage_played(880) > 0 && stage_played(440) > 0);
}

static void it_outlasts_a_bad_host_a_busy_port_and_a_missing_microphone(void **state)
{
    (void)state;
    unsigned port;
    SOCKET squatter = stage_bind(&port);
    /* Too long for DNS, so no server is asked. */
    configure("a123456789b123456789c123456789d123456789e123456789f123456789g123456789.invalid",
              port, OPEN_MICROPHONE);
    assert_true(MoveFileExA(MICROPHONE_FILE, "unplugged.raw", MOVEFILE_REPLACE_EXISTING));
    load();
    AWAIT(logged("cannot find the host"));
    configure("127.0.0.1", port, OPEN_MICROPHONE);
    AWAIT(logged("; trying again") == 2);
    closesocket(squatter);
    give_by_cmd_port();
    AWAIT(logged("; trying again") == 3);
    assert_true(MoveFileA("unplugged.raw", MICROPHONE_FILE));
    await_speech();

    configure("127.0.0.1", port, OPEN_MICROPHONE "mic_volume = 0\n");
    AWAIT(stays_silent(300));
    assert_true(town.player_is_connected);
    assert_int_equal(logged("; trying again"), 3);
    assert_int_equal(logged("do nothing"), 1);
}

static void it_writes_its_defaults_beside_the_game_and_bounds_its_log(void **state)
{
    (void)state;
    static char full[256 << 10];
    memset(full, '.', sizeof full - 1);
    stage_write(LOG, full);
    CreateDirectoryA("data", NULL);
    assert_true(SetCurrentDirectoryA("data"));
    load();
    AWAIT(strstr(stage_read("../" LOG), "wrote " INI));
    unload();
    assert_true(SetCurrentDirectoryA(".."));
    assert_non_null(strstr(stage_read(INI), "cmd_port = 7780\r\n"));
    assert_non_null(strstr(stage_read(INI), "vad_enabled = false\r\n"));
    assert_int_equal(logged(INI ":"), 0);
    assert_int_equal(logged("...."), 0);
    assert_int_equal(strlen(stage_read(OLD_LOG)), strlen(full));
}

static void it_can_be_unloaded_at_any_stage_again_and_again(void **state)
{
    (void)state;
    configure("127.0.0.1", 0, OPEN_MICROPHONE);
    for (unsigned round = 0; round < 12; round++) {
        load();
        give_through_game(SJ_VOICE_TOKEN_CLEAR);
        if (round % 4 == 3) AWAIT(town.player_is_connected);
        Sleep(round);
        unload();
        step();
        AWAIT(!town.player_is_connected);
    }
}

static void freeing_it_without_stopping_it_leaves_it_mapped_and_working(void **state)
{
    (void)state;
    configure("127.0.0.1", 0, OPEN_MICROPHONE);
    load();
    assert_true(FreeLibrary(mod));
    give_by_cmd_port();
    await_speech();
    load();
}

static int be_a_game_that_quits(void)
{
    load();
    for (int i = 0; i < 3000 && !DeleteFileA("quit"); i++)
        Sleep(10);
    return 42;
}

static void run_a_game_that_quits(void)
{
    DeleteFileA(LOG);
    wchar_t path[1024], command[] = L"game --quit";
    GetModuleFileNameW(NULL, path, COUNT_OF(path));
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION game;
    assert_true(CreateProcessW(path, command, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &game));
    give_by_cmd_port();
    await_speech();
    stage_write("quit", "");
    DWORD code = 0;
    AWAIT(GetExitCodeProcess(game.hProcess, &code) && code != STILL_ACTIVE);
    assert_int_equal(code, 42);
    CloseHandle(game.hThread);
    CloseHandle(game.hProcess);
}

static void a_game_that_quits_in_mid_speech_ends_and_says_goodbye(void **state)
{
    (void)state;
    configure("127.0.0.1", 0, OPEN_MICROPHONE);
    run_a_game_that_quits();
    /* Under wine, a thread that is killed while it sends leaves its socket blocked. */
    for (int again = 0; again < 8 && logged("cannot send"); again++) {
        town_close(&town);
        town_open(&town);
        run_a_game_that_quits();
    }
    AWAIT(!town.player_is_connected);
}

static void it_imports_only_parts_of_windows_and_exports_only_two_functions(void **state)
{
    (void)state;
    configure("127.0.0.1", 0, "");
    load();
    const char *base = (const char *)mod;
    const IMAGE_DOS_HEADER *start = (const void *)base;
    const IMAGE_NT_HEADERS *headers = (const void *)(base + start->e_lfanew);
    const IMAGE_DATA_DIRECTORY *tables = headers->OptionalHeader.DataDirectory;
    const IMAGE_EXPORT_DIRECTORY *exports =
        (const void *)(base + tables[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress);
    assert_int_equal(exports->NumberOfFunctions, 2);

    const IMAGE_IMPORT_DESCRIPTOR *import =
        (const void *)(base + tables[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress);
    assert_int_not_equal(import->Name, 0);
    for (char name[64]; import->Name; import++) {
        snprintf(name, sizeof name, " %s ", base + import->Name);
        if (!strstr(" advapi32.dll kernel32.dll msvcrt.dll ole32.dll user32.dll"
                    " winmm.dll ws2_32.dll ",
                    _strlwr(name)))
            fail_msg("it needs%s", name);
    }
}

static int set_up_group(void **state)
{
    (void)state;
    stage_open();
    return 0;
}

static int set_up(void **state)
{
    (void)state;
    static const char *const leftovers[] = {LOG, OLD_LOG, INI, SPEAKERS_FILE, "quit"};
    for (size_t i = 0; i < COUNT_OF(leftovers); i++)
        DeleteFileA(leftovers[i]);
    town_open(&town);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    if (mod) unload();
    for (BYTE key = VK_F13; key <= VK_F15; key++)
        if (GetAsyncKeyState(key) < 0) stage_key(key, false);
    stage_focus(false);
    town_close(&town);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--quit") == 0) return be_a_game_that_quits();
    const struct CMUnitTest tests[] = {
        TEST(it_imports_only_parts_of_windows_and_exports_only_two_functions),
        TEST(a_token_on_the_cmd_port_lets_the_player_talk_and_hear),
        TEST(a_private_token_through_the_game_works_early_and_with_a_busy_port),
        TEST(keys_gate_the_sound_while_the_game_has_the_focus),
        TEST(it_outlasts_a_bad_host_a_busy_port_and_a_missing_microphone),
        TEST(it_can_be_unloaded_at_any_stage_again_and_again),
        TEST(freeing_it_without_stopping_it_leaves_it_mapped_and_working),
        TEST(a_game_that_quits_in_mid_speech_ends_and_says_goodbye),
        TEST(it_writes_its_defaults_beside_the_game_and_bounds_its_log),
    };
    return cmocka_run_group_tests(tests, set_up_group, NULL);
}
