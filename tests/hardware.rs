//! What only a GPU brings about, on Mesa's software drivers dressed up as GPUs.

use crate::harness::*;

/// Makes llvmpipe's OpenGL pass for a GPU.
const DISGUISE: (&str, &str) = ("force_gl_renderer", "NVIDIA Stand-in");

/// Builds a shared library from C.
fn library(scratch: &Scratch, name: &str, source: &str) {
    scratch.write("library.c", source);
    scratch.shell(&format!("cc -shared -fPIC -o {name} library.c -ldl")).exits(0);
}

#[test]
fn a_gpu_is_warmed_up_until_steady_and_its_sensors_are_read_if_they_can_be() {
    let scratch = Scratch::new();
    let nvml = "int nvmlInit_v2(void) { return 0; }
        int nvmlDeviceGetHandleByUUID(const char *uuid, void **device) { return 0; }
        int nvmlDeviceGetClockInfo(void *device, int clock, unsigned *mhz) { *mhz = 1234; return 0; }";
    library(&scratch, "libnvidia-ml.so.1", nvml);
    let with_nvml = [DISGUISE, ("LD_LIBRARY_PATH", ".")];
    let case = "planet --size 320x180 --backend gl";

    scratch
        .run_with(&with_nvml, &format!("run {case} --quick --out run"))
        .exits(0)
        .says("1234 MHz");
    scratch.run_with(&with_nvml, &format!("ab {case} --budget 0.01 --out ab")).exits(3);
    for folder in ["run", "ab"] {
        let clocks = scratch.column(&format!("{folder}/frames.csv"), "gpu_mhz");
        assert!(!clocks.is_empty() && clocks.iter().all(|mhz| mhz == "1234.0"), "{clocks:?}");
        let rows = scratch.csv(&format!("{folder}/repetitions.csv"));
        assert!(rows[0]["warm_up_ms"].parse::<f64>().unwrap() >= 350.0);
        assert!(rows.iter().all(|row| !row["steady"].is_empty()));
    }

    let switched_off = [with_nvml[0], with_nvml[1], ("PROOFMARK_SENSORS", "off")];
    for (variables, folder) in [(&switched_off[..], "off"), (&with_nvml[1..], "software")] {
        let run = format!("run {case} --device i --repetitions 1 --out {folder}");
        scratch.run_with(variables, &run).exits(0);
        assert_eq!(scratch.load(folder).cases[0].repetitions[0].sensors, None);
    }
    assert_eq!(scratch.column("software/repetitions.csv", "steady"), [""]);
}

/// A Vulkan driver that is lavapipe under the name and the kind of `NAME` and `KIND`.
const RELABELLED: &str = r#"
    #include <dlfcn.h>
    #include <string.h>
    typedef struct { unsigned versions_and_ids[4], kind; char name[256]; } Properties;
    typedef struct { int type; void *next; Properties properties; } Properties2;
    static void *real(const char *name) { return dlsym(dlopen("./" NAME ".lvp", RTLD_NOW), name); }
    static void (*get)(void *, Properties *), (*get2)(void *, Properties2 *);
    static void relabel(Properties *it) { it->kind = KIND; strcpy(it->name, NAME); }
    static void properties(void *device, Properties *it) { get(device, it); relabel(it); }
    static void properties2(void *device, Properties2 *it) { get2(device, it); relabel(&it->properties); }
    int vk_icdNegotiateLoaderICDInterfaceVersion(unsigned *version) {
        *version = *version < 3 ? *version : 3;
        return 0;
    }
    void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
        void *found = ((void *(*)(void *, const char *))real("vk_icdGetInstanceProcAddr"))(instance, name);
        if (found && !strcmp(name, "vkGetPhysicalDeviceProperties")) return get = found, (void *)properties;
        if (found && !strcmp(name, "vkGetPhysicalDeviceProperties2")) return get2 = found, (void *)properties2;
        return found;
    }"#;

#[test]
fn the_discrete_gpu_is_taken_though_it_is_not_the_first() {
    let scratch = Scratch::new();
    for (name, kind) in [("integrated", 1), ("discrete", 2)] {
        library(
            &scratch,
            &format!("{name}.so"),
            &format!("#define NAME {name:?}\n#define KIND {kind}\n{RELABELLED}"),
        );
        scratch
            .shell(&format!("ln -s /usr/lib/$(cc -print-multiarch)/libvulkan_lvp.so {name}.lvp"))
            .exits(0);
        let driver = serde_json::json!({ "library_path": scratch.path(&format!("{name}.so")), "api_version": "1.3.0" });
        scratch.write(
            &format!("{name}.json"),
            serde_json::json!({ "file_format_version": "1.0.0", "ICD": driver }).to_string(),
        );
    }
    for (drivers, folder) in
        [("integrated.json:discrete.json", "a"), ("discrete.json:integrated.json", "b")]
    {
        // The loader and Mesa's layer would each put the devices in an order of their own.
        let variables = [
            ("VK_ICD_FILENAMES", drivers),
            ("VK_LOADER_DISABLE_SELECT", "1"),
            ("NODEVICE_SELECT", "1"),
        ];
        let check =
            format!("check cups --size 320x180 --backend vulkan,wgpu-vulkan --out {folder}");
        scratch.run_with(&variables, &check).exits(0);
        assert_eq!(scratch.column(&format!("{folder}/conformance.csv"), "device"), ["discrete"; 2]);
    }
}
