//! Compiles a program's arithmetic to x86-64 machine code.
//!
//! A *kernel* is a longest stretch of a body that reads no resource, with the branches and loops
//! that lie wholly inside it. The interpreter keeps the rest, and calls the kernels. They keep
//! values in the processor's registers, and their branches look at few lanes at a time.
//!
//! `split` finds the stretches, `trace` records each as the primitives that [`Op`](crate::program::Op)
//! is defined by, `allocate` gives the values their places, and `emit` and `encode` write the code. A kernel
//! therefore gives the same bits as the interpreter, but for the sign and payload of a NaN.

mod allocate;
mod emit;
mod encode;
mod split;
mod trace;

use memmap2::{Mmap, MmapMut};
use proofmark_simd::{InstructionSet, LANES, Simd};

use crate::nominal::{Register, VECTORS};
use crate::program::{EndlessLoop, Instruction, Program};

/// The most steps in all of a program's kernels. More would not stay in cache as machine code.
const MAX_STEPS: usize = 60_000;
/// Bytes in one of the interpreter's vectors and in one of its registers.
const VECTOR_BYTES: usize = 4 * LANES;
const REGISTER_BYTES: usize = VECTORS * VECTOR_BYTES;
/// A kernel works on this many of the processor's vectors at once, so that one's instructions fill
/// the time in which the other's are under way.
const COPIES: usize = 2;

/// An instruction set that there is a compiler for.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Target {
    Avx2,
    Avx512,
}

impl Target {
    fn of(set: InstructionSet) -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if set.level().as_avx512().is_some() {
            return Some(Self::Avx512);
        } else if set.level().as_avx2().is_some() {
            return Some(Self::Avx2);
        }
        let _ = set;
        None
    }

    /// The bytes and the number of its vector registers.
    fn registers(self) -> (usize, usize) {
        match self {
            Self::Avx2 => (32, 16),
            Self::Avx512 => (64, 32),
        }
    }

    /// The bytes of a value that one call of a kernel works on.
    fn group_bytes(self) -> usize {
        COPIES * self.registers().0
    }
}

/// A program's body, compiled.
#[derive(Debug)]
pub struct Native {
    /// The body, with one instruction for each kernel.
    pub body: Vec<Instruction>,
    target: Target,
    /// The constants, and then the kernels.
    memory: Mmap,
    entries: Vec<usize>,
    registers: usize,
}

impl Native {
    /// `None` leaves the program to the interpreter: there is no compiler for `set`, the program is
    /// too long, or the system grants no executable memory.
    pub fn compile(program: &Program, set: InstructionSet) -> Option<Self> {
        let target = Target::of(set).filter(|_| program.body.len() <= MAX_STEPS)?;
        let (split, fixed) = (split::Split::of(program), trace::fixed_registers(program));
        let mut steps_left = MAX_STEPS;
        let record = |range| trace::record(program, &fixed, &split, range, &mut steps_left);
        let traces: Vec<_> = split.kernels.iter().map(record).collect::<Option<_>>()?;
        let mut emitter = emit::Emitter::new(target, program.registers, &traces);
        let entries = traces.iter().map(|trace| emitter.kernel(trace)).collect();
        let (bytes, registers) = emitter.finish();
        let mut memory = MmapMut::map_anon(bytes.len()).ok()?;
        memory.copy_from_slice(&bytes);
        Some(Self {
            body: split.body,
            target,
            memory: memory.make_exec().ok()?,
            entries,
            registers,
        })
    }

    /// The registers that the interpreter must have: the program's, and then room for the values
    /// that find no place in the processor.
    pub fn registers(&self) -> usize {
        self.registers
    }

    pub fn kernels(&self) -> usize {
        self.entries.len()
    }

    /// Runs a kernel on at least the first `vectors` of each register, and returns the turns left.
    #[inline(always)]
    pub fn run<S: Simd>(
        &self,
        kernel: u32,
        registers: &[Register<S>],
        vectors: usize,
        turns_left: u32,
    ) -> Result<u32, EndlessLoop> {
        const { assert!(size_of::<Register<S>>() == REGISTER_BYTES) };
        assert!(registers.len() >= self.registers && vectors <= VECTORS);
        let (entry, mut fewest) = (&self.memory[self.entries[kernel as usize]..], turns_left);
        let mut offset = 0;
        while offset < vectors * VECTOR_BYTES {
            #[allow(unsafe_code)]
            // SAFETY: `entry` is a kernel for an instruction set that this processor has. It touches
            // a group's bytes, from `offset` or from a place of its own, in `self.registers`
            // registers; groups divide a register, and registers are cells that any bits suit.
            let left = unsafe { call(entry, registers.as_ptr().cast(), offset, turns_left) };
            let line = left.unsigned_abs();
            fewest = fewest.min(u32::try_from(left).map_err(|_| EndlessLoop { line })?);
            offset += self.target.group_bytes();
        }
        Ok(fewest)
    }
}

/// Calls the kernel at `entry`. It returns the turns left, or else a loop's line, negated.
#[allow(unsafe_code, unused_variables)]
#[inline(always)]
unsafe fn call(entry: &[u8], registers: *const u8, offset: usize, turns_left: u32) -> i32 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: `emit` follows this convention, and the caller vouches for the arguments.
    return unsafe {
        type Kernel = unsafe extern "sysv64" fn(*const u8, *const u8, u32) -> i32;
        let kernel = std::mem::transmute::<*const u8, Kernel>(entry.as_ptr());
        kernel(registers.add(offset), registers, turns_left)
    };
    #[cfg(not(target_arch = "x86_64"))]
    unreachable!("nothing is compiled for this processor")
}

#[cfg(test)]
mod tests {
    use proofmark_shader::Shader;

    use super::*;
    use crate::program::{Action, Purpose, lower};

    #[test]
    #[cfg_attr(not(target_arch = "x86_64"), ignore = "only x86-64 has a compiler")]
    fn all_but_the_reads_of_resources_is_compiled() {
        let source = "@group(0) @binding(0) var map: texture_2d<f32>;
            @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
                var x = p.x;
                while x < p.y { if x > 5.0 { x += sin(x) + 2.0; } else { x *= 2.0; } }
                return textureLoad(map, vec2i(vec2f(x)) / 3, 0) * x;
            }";
        let shader = Shader::parse("s.wgsl", source).unwrap();
        let program =
            lower::fragment(&shader, "main", Purpose::Values(Default::default())).unwrap();
        assert!(Target::of(InstructionSet::best()).is_some(), "this test needs AVX2");
        for set in InstructionSet::all() {
            let actions = Native::compile(&program, set)
                .map(|native| native.body.iter().map(|step| step.action).collect::<Vec<_>>());
            let [first, second] = [0, 1].map(|index| Action::Kernel { index });
            let expected = vec![first, Action::Fetch { texture: 0 }, second];
            assert_eq!(actions, Target::of(set).map(|_| expected));
        }
    }
}
