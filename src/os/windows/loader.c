#include "os/loader.h"

#include "os/path.h"
#include "os/windows/convert.h"

enum {
    MAX_VALUE_NAME_LENGTH = 16383
};

const struct loader_facts loader_facts = {
    .library = "vulkan-1.dll",
    .advice = "install your GPU's driver, which brings one",
    .driver_advice = "install the driver from your GPU's maker",
    .layer_library = "bin/VkLayer_hone_optimizer.dll",
    .has_registry = true,
};

/* The loader goes by the level of integrity, which is high when a program runs as administrator. */
bool loader_distrusts_user(void) {
    union {
        TOKEN_MANDATORY_LABEL label;
        char room[sizeof(TOKEN_MANDATORY_LABEL) + SECURITY_MAX_SID_SIZE];
    } level;
    HANDLE token;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    bool is_known = GetTokenInformation(token, TokenIntegrityLevel, &level, sizeof level, &(DWORD){0});
    CloseHandle(token);
    return is_known && *GetSidSubAuthority(level.label.Label.Sid, 0) >= SECURITY_MANDATORY_HIGH_RID;
}

/* It finds a manifest's folder by the last backslash. */
char *loader_path(const char *path) {
    return with_replaced(string_copy(path), '/', '\\');
}

static int open_list(struct layer_list list, REGSAM access, bool create, HKEY *key) {
    HKEY root = list.is_for_machine ? HKEY_LOCAL_MACHINE : HKEY_CURRENT_USER;
    const wchar_t *name = list.is_implicit ? L"SOFTWARE\\Khronos\\Vulkan\\ImplicitLayers"
                                           : L"SOFTWARE\\Khronos\\Vulkan\\ExplicitLayers";
    access |= list.is_32_bit ? KEY_WOW64_32KEY : KEY_WOW64_64KEY;
    return errno_of((DWORD)(create ? RegCreateKeyExW(root, name, 0, NULL, 0, access, NULL, key, NULL)
                                   : RegOpenKeyExW(root, name, 0, access, key)));
}

/* A manifest is the name of a value, which is 0 unless the layer is disabled. */
int layer_list_read(struct layer_list list, struct string_list *manifests) {
    *manifests = (struct string_list){0};
    HKEY key;
    int error = open_list(list, KEY_QUERY_VALUE, false, &key);
    if (error)
        return error == ENOENT ? 0 : error;
    static wchar_t name[MAX_VALUE_NAME_LENGTH + 1];
    for (DWORD i = 0; !error; i++) {
        DWORD value = 1, type = REG_NONE;
        LSTATUS status = RegEnumValueW(key, i, name, &(DWORD){ARRAYSIZE(name)}, NULL, &type, (BYTE *)&value,
                                       &(DWORD){sizeof value});
        if (status != ERROR_SUCCESS && status != ERROR_MORE_DATA)
            break;
        if (status == ERROR_SUCCESS && type == REG_DWORD && value == 0)
            error = string_list_add(manifests, narrow_path(name));
    }
    RegCloseKey(key);
    if (error)
        string_list_free(manifests);
    return error;
}

/* The loader garbles a name in the registry that is not ASCII, so the folders go by their short names. */
static int name_in_ascii(const char *manifest, char **name) {
    *name = NULL;
    char *folder = string_copy_start(manifest, (size_t)(path_name(manifest) - manifest));
    wchar_t *wide = wide_path(folder), shortened[MAX_PATH];
    DWORD length = wide ? GetShortPathNameW(wide, shortened, MAX_PATH) : 0;
    char *short_folder = length && length < MAX_PATH ? narrow_text(shortened) : NULL;
    if (short_folder && string_is_ascii(short_folder))
        *name = string_printf("%s%s", short_folder, path_name(manifest));
    free(short_folder);
    free(wide);
    free(folder);
    return *name ? 0 : EILSEQ;
}

static int change_list(struct layer_list list, const char *manifest, bool add) {
    char *path = loader_path(manifest);
    wchar_t *name = wide_text(path);
    HKEY key;
    int error = name ? open_list(list, KEY_SET_VALUE, add, &key) : ENOMEM;
    if (!error) {
        const DWORD enabled = 0;
        error = errno_of(
            (DWORD)(add ? RegSetValueExW(key, name, 0, REG_DWORD, (const BYTE *)&enabled, sizeof enabled)
                        : RegDeleteValueW(key, name)));
        RegCloseKey(key);
    }
    free(name);
    free(path);
    return error;
}

int layer_list_add(struct layer_list list, const char *manifest) {
    char *name = NULL;
    int error = string_is_ascii(manifest) ? 0 : name_in_ascii(manifest, &name);
    error = error ? error : change_list(list, name ? name : manifest, true);
    free(name);
    return error;
}

int layer_list_remove(struct layer_list list, const char *manifest) {
    return change_list(list, manifest, false);
}
