//! The x86-64 instructions for each primitive.

use iced_x86::{Code, Code::*, Encoder, IcedError, Instruction, MemoryOperand, OpKind, Register};
use proofmark_simd::Primitive;

use super::Target;

/// Vector registers that hold no value, and are free within a step.
pub const SCRATCH: [usize; 2] = [0, 1];

/// Where an instruction finds a vector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Location {
    Register(usize),
    /// At an offset from a general register; from `RIP`, the offset is from the start of the code.
    Memory(Register, usize),
}

pub struct Assembler {
    pub target: Target,
    pub bytes: Vec<u8>,
    encoder: Encoder,
}

impl Assembler {
    pub fn new(target: Target, bytes: Vec<u8>) -> Self {
        Self { target, bytes, encoder: Encoder::new(64) }
    }

    pub fn push(&mut self, instruction: Result<Instruction, IcedError>) {
        let (instruction, at) = (instruction.expect("its operands suit it"), self.bytes.len());
        self.encoder.set_buffer(std::mem::take(&mut self.bytes));
        self.encoder.encode(&instruction, at as u64).expect("its operands are within reach");
        self.bytes = self.encoder.take_buffer();
    }

    fn vector(&self, number: usize) -> Register {
        number as u32 + if self.target == Target::Avx2 { Register::YMM0 } else { Register::ZMM0 }
    }

    /// An instruction, in its form for AVX2 and for AVX-512, on `registers` and then `last`.
    fn op(&mut self, codes: [Code; 2], registers: &[Register], last: Location, byte: Option<u8>) {
        let (mut instruction, count) = (Instruction::default(), registers.len() as u32);
        instruction.set_code(codes[self.target as usize]);
        for (index, &register) in (0..).zip(registers) {
            instruction.set_op_register(index, register);
        }
        match last {
            Location::Register(number) => instruction.set_op_register(count, self.vector(number)),
            Location::Memory(base, offset) => {
                instruction.set_op_kind(count, OpKind::Memory);
                instruction.set_memory_base(base);
                instruction.set_memory_displacement64(offset as u64);
                instruction.set_memory_displ_size(if base == Register::RIP { 8 } else { 1 });
            }
        }
        if let Some(byte) = byte {
            instruction.set_op_kind(count + 1, OpKind::Immediate8);
            instruction.set_immediate8(byte);
        }
        self.push(Ok(instruction));
    }

    pub fn load(&mut self, to: usize, from: Location) {
        if from != Location::Register(to) {
            let codes = [VEX_Vmovups_ymm_ymmm256, EVEX_Vmovups_zmm_k1z_zmmm512];
            self.op(codes, &[self.vector(to)], from, None);
        }
    }

    pub fn store(&mut self, to: Location, from: usize) {
        let Location::Memory(base, offset) = to else { unreachable!("it is loaded into") };
        let codes = [VEX_Vmovups_ymmm256_ymm, EVEX_Vmovups_zmmm512_k1z_zmm];
        let to = MemoryOperand::with_base_displ(base, offset as i64);
        self.push(Instruction::with2(codes[self.target as usize], to, self.vector(from)));
    }

    /// The register that holds `from`, which is loaded into `scratch` if none does.
    pub fn in_register(&mut self, from: Location, scratch: usize) -> usize {
        let number = if let Location::Register(number) = from { number } else { scratch };
        self.load(number, from);
        number
    }

    /// Sets the zero flag if no lane of `mask` is true.
    pub fn test(&mut self, mask: usize) {
        let mask = self.vector(mask);
        if self.target == Target::Avx2 {
            self.push(Instruction::with2(VEX_Vtestps_ymm_ymmm256, mask, mask));
        } else {
            self.push(Instruction::with2(EVEX_Vpmovd2m_kr_zmm, Register::K1, mask));
            self.push(Instruction::with2(VEX_Kortestw_kr_kr, Register::K1, Register::K1));
        }
    }

    /// Computes `primitive` into the register `to`, which an operand or the first scratch one may be.
    pub fn primitive(&mut self, primitive: Primitive, to: usize, operands: [Location; 3]) {
        let ([mut a, mut b, _], result) = (operands, self.vector(to));
        let (form, codes) = match primitive {
            Primitive::MulAdd => return self.mul_add(to, operands),
            Primitive::Select => return self.select(to, operands),
            _ => instruction(primitive),
        };
        let byte = match form {
            Form::Unary(byte) => return self.op(codes, &[result], a, byte),
            Form::Commuting if matches!(a, Location::Memory(..)) => {
                (a, b) = (b, a);
                None
            }
            Form::Commuting | Form::Ordered => None,
            Form::Comparison(byte) => byte,
        };
        let a = self.in_register(a, SCRATCH[1]);
        if matches!(form, Form::Comparison(_)) && self.target == Target::Avx512 {
            self.op(codes, &[Register::K1, self.vector(a)], b, byte);
            self.push(Instruction::with2(EVEX_Vpmovm2d_zmm_kr, result, Register::K1));
        } else {
            self.op(codes, &[result, self.vector(a)], b, byte);
        }
    }

    /// An instruction of three operands writes over the first, and only its last may be in memory.
    /// Moves one operand into `to`, and returns their order and the second's register.
    fn arrange(&mut self, to: usize, operands: [Location; 3]) -> ([usize; 3], [Register; 2]) {
        let mut order = [0, 1, 2];
        order.sort_by_key(|&index| matches!(operands[index], Location::Memory(..)));
        let is_there = |&index: &usize| operands[index] == Location::Register(to);
        let one_in_memory = !matches!(operands[order[1]], Location::Memory(..));
        let first = order.iter().position(is_there).unwrap_or(usize::from(!one_in_memory));
        order.swap(0, first);
        self.load(to, operands[order[0]]);
        if matches!(operands[order[1]], Location::Memory(..)) {
            order.swap(1, 2);
        }
        let second = self.in_register(operands[order[1]], SCRATCH[1]);
        (order, [self.vector(to), self.vector(second)])
    }

    fn mul_add(&mut self, to: usize, operands: [Location; 3]) {
        let (order, registers) = self.arrange(to, operands);
        let codes = match order {
            [2, ..] => {
                [VEX_Vfmadd231ps_ymm_ymm_ymmm256, EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er]
            }
            [.., 2] => {
                [VEX_Vfmadd213ps_ymm_ymm_ymmm256, EVEX_Vfmadd213ps_zmm_k1z_zmm_zmmm512b32_er]
            }
            _ => [VEX_Vfmadd132ps_ymm_ymm_ymmm256, EVEX_Vfmadd132ps_zmm_k1z_zmm_zmmm512b32_er],
        };
        self.op(codes, &registers, operands[order[2]], None);
    }

    fn select(&mut self, to: usize, operands @ [mask, accept, reject]: [Location; 3]) {
        if self.target == Target::Avx2 {
            let [mask, reject] = [(mask, SCRATCH[0]), (reject, SCRATCH[1])]
                .map(|(from, scratch)| self.in_register(from, scratch));
            let [to, mask, reject] = [to, mask, reject].map(|number| self.vector(number));
            let code = VEX_Vblendvps_ymm_ymm_ymmm256_ymm;
            return self.push(match accept {
                Location::Register(accept) => {
                    Instruction::with4(code, to, reject, self.vector(accept), mask)
                }
                Location::Memory(base, offset) => {
                    let accept = MemoryOperand::with_base_displ(base, offset as i64);
                    Instruction::with4(code, to, reject, accept, mask)
                }
            });
        }
        // This picks bit by bit, which suits booleans since all their bits are alike. It takes a
        // truth table, in which these are its three operands' columns.
        let ((order, registers), mut columns) = (self.arrange(to, operands), [0; 3]);
        [columns[order[0]], columns[order[1]], columns[order[2]]] = [0xf0u8, 0xcc, 0xaa];
        let table = columns[0] & columns[1] | !columns[0] & columns[2];
        let code = EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8;
        self.op([code; 2], &registers, operands[order[2]], Some(table));
    }
}

/// The operands of an instruction, with the byte that follows them.
#[derive(Clone, Copy)]
enum Form {
    Unary(Option<u8>),
    Commuting,
    Ordered,
    Comparison(Option<u8>),
}

#[rustfmt::skip]
fn instruction(primitive: Primitive) -> (Form, [Code; 2]) {
    use Form::*;
    // Bit 3 keeps the rounding from signalling that it was inexact.
    let round = |mode: u8| (Unary(Some(8 | mode)), [VEX_Vroundps_ymm_ymmm256_imm8, EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae]);
    let compare = |test| (Comparison(Some(test)), [VEX_Vcmpps_ymm_ymm_ymmm256_imm8, EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae]);
    match primitive {
        Primitive::Add => (Commuting, [VEX_Vaddps_ymm_ymm_ymmm256, EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er]),
        Primitive::Sub => (Ordered, [VEX_Vsubps_ymm_ymm_ymmm256, EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er]),
        Primitive::Mul => (Commuting, [VEX_Vmulps_ymm_ymm_ymmm256, EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er]),
        Primitive::Div => (Ordered, [VEX_Vdivps_ymm_ymm_ymmm256, EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er]),
        Primitive::Min => (Ordered, [VEX_Vminps_ymm_ymm_ymmm256, EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae]),
        Primitive::Max => (Ordered, [VEX_Vmaxps_ymm_ymm_ymmm256, EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae]),
        Primitive::Sqrt => (Unary(None), [VEX_Vsqrtps_ymm_ymmm256, EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er]),
        Primitive::Round => round(0),
        Primitive::Floor => round(1),
        Primitive::Trunc => round(3),
        Primitive::Equal => compare(0),
        Primitive::Less => compare(1),
        Primitive::LessEqual => compare(2),
        Primitive::FromInt => (Unary(None), [VEX_Vcvtdq2ps_ymm_ymmm256, EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er]),
        Primitive::ToInt => (Unary(None), [VEX_Vcvttps2dq_ymm_ymmm256, EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae]),
        Primitive::IntAdd => (Commuting, [VEX_Vpaddd_ymm_ymm_ymmm256, EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32]),
        Primitive::IntSub => (Ordered, [VEX_Vpsubd_ymm_ymm_ymmm256, EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32]),
        Primitive::IntMul => (Commuting, [VEX_Vpmulld_ymm_ymm_ymmm256, EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32]),
        Primitive::IntEqual => (Comparison(None), [VEX_Vpcmpeqd_ymm_ymm_ymmm256, EVEX_Vpcmpeqd_kr_k1_zmm_zmmm512b32]),
        Primitive::IntGreater => (Comparison(None), [VEX_Vpcmpgtd_ymm_ymm_ymmm256, EVEX_Vpcmpgtd_kr_k1_zmm_zmmm512b32]),
        Primitive::And => (Commuting, [VEX_Vpand_ymm_ymm_ymmm256, EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32]),
        Primitive::Or => (Commuting, [VEX_Vpor_ymm_ymm_ymmm256, EVEX_Vpord_zmm_k1z_zmm_zmmm512b32]),
        Primitive::Xor => (Commuting, [VEX_Vpxor_ymm_ymm_ymmm256, EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32]),
        Primitive::ShiftLeft => (Ordered, [VEX_Vpsllvd_ymm_ymm_ymmm256, EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32]),
        Primitive::ShiftRight => (Ordered, [VEX_Vpsrlvd_ymm_ymm_ymmm256, EVEX_Vpsrlvd_zmm_k1z_zmm_zmmm512b32]),
        Primitive::SignedShiftRight => (Ordered, [VEX_Vpsravd_ymm_ymm_ymmm256, EVEX_Vpsravd_zmm_k1z_zmm_zmmm512b32]),
        Primitive::WithinQuads([a, b, c, d]) => (Unary(Some(a | b << 2 | c << 4 | d << 6)), [VEX_Vpermilps_ymm_ymmm256_imm8, EVEX_Vpermilps_zmm_k1z_zmmm512b32_imm8]),
        Primitive::MulAdd | Primitive::Select => unreachable!("it has three operands"),
    }
}
