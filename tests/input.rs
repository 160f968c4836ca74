//! Bad input exits 2, says what is wrong, and leaves nothing behind.

use crate::harness::*;

#[test]
fn mistakes_are_named_and_leave_no_folder() {
    let scratch = Scratch::new();
    scratch.write("text.png", "not an image");
    scratch.write("key.toml", "[[expect]]\nreason = 'r'\nscen = 'cups'\n");
    scratch.write("name.toml", "[[expect]]\nreason = 'r'\nbackend = 'vulcan'\n");
    for (arguments, message) in [
        ("run tours", "did you mean `torus`"),
        ("tours", "did you mean `torus`"),
        ("chek", "'check'"),
        ("check balls:cont=5", "did you mean `count`"),
        ("check --backend vulcan", "did you mean `vulkan`"),
        ("check balls:min-radius=9:max-radius=2", "radius"),
        ("check --size 9000x9000", "8192"),
        ("check --msaa 2", "1, 4"),
        ("check --shard 3/2", "I/N"),
        ("check cups --backend cpu --shard 2/2", "holds no case"),
        ("check --timeout nan", "seconds"),
        ("check --random 4000000000", "limit"),
        ("check --backend gl --device nonesuch", "llvmpipe"),
        ("check --expect key.toml", "line 3"),
        ("check --expect name.toml", "did you mean `vulkan`"),
        ("check cups lost.obj", "lost.obj: "),
        ("check --resume", "folder"),
        ("check --resume absent", "absent"),
        ("render balls:count=1,2 -o f.png", "one scene"),
        ("render cups -o key.toml", ".png"),
        ("judge cups text.png", "text.png"),
        ("ab cups --b-set copys=2", "did you mean `copies`"),
        ("ab cups --a-exe ./absent", "cannot start"),
        ("report absent", "absent"),
        ("compare key.toml key.toml", "not a Proofmark run"),
    ] {
        let ran = scratch.run(arguments).exits(2).says(message);
        assert_eq!(ran.stdout, "", "{arguments}");
        let runs = std::fs::read_dir(scratch.path("bench-results")).map_or(0, Iterator::count);
        assert_eq!(runs, 0, "{arguments}");
    }
}
