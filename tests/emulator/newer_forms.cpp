// The forms of instruction that need a card of 8.0 or later.

#include "emulator/instruction_forms.hpp"

namespace cugrade::emulator {
namespace {

const std::vector<Form> arithmetic_forms = {
    {"<min|max><|.ftz>.NaN.<f32|f16|f16x2> d,a,b;", "$3 $3 $3", {}, 80},
    {"<min|max>.NaN.bf16<|x2> d,a,b;", "bf16$2 bf16$2 bf16$2", {}, 80},
    {"<min|max>.ftz.f16<|x2> d,a,b;", "f16$2 f16$2 f16$2", {}, 80},
    {"<min|max><|.NaN>.xorsign.abs.<f32|f16|f16x2|bf16|bf16x2> d,a,b;", "$3 $3 $3", {}, 86},
    {"fma.rn<|.ftz>.relu.f16<|x2> d,a,b,c;", "f16$2 f16$2 f16$2 f16$2", {}, 80},
    {"fma.rn.relu.bf16<|x2> d,a,b,c;", "bf16$1 bf16$1 bf16$1 bf16$1", {}, 80},
    {"mul<|.rn>.bf16<|x2> t,a,b; add$1.bf16$2 d,t,c;", "bf16$2 bf16$2 bf16$2 bf16$2", {}, 90},
    {".reg .b16 h; <ex2.approx.ftz|tanh.approx>.bf16 h,a; cvt.f32.bf16 d,h;", "f32 bf16", {32, 2 << 16}, 90},
    {"<ex2.approx.ftz|tanh.approx>.bf16x2 t,a; and.b32 d,t,0xffff0000;", "f32 bf16x2", {32, 2 << 16}, 90},
    {"<add|min|max>.<s|u>16x2 d,a,b;", "b32 b32 b32", {}, 90},
    {"<min|max>.relu.<s16x2|s32> d,a,b;", "b32 b32 b32", {}, 90},
    {"set.<eq|gtu|nan>.<bf16x2|u32>.bf16x2 d,a,b;", "b32 bf16x2 bf16x2", {}, 90},
    {"set.<le|nan>.bf16.<f16|f32> d,a,b;", "bf16 $2 $2", {}, 90},
    {"set.nan.bf16.bf16 d,a,b;", "bf16 bf16 bf16", {}, 90},
    {"setp.<lt|neu>.bf16x2 p|q,a,b; selp.u32 t,1,0,p; selp.u32 u,2,0,q; or.b32 d,t,u;",
     "b32 bf16x2 bf16x2",
     {},
     90},
};

const std::vector<Form> narrowing_forms = {
    {"cvt.<rn|rz><|.relu><|.satfinite>.<f16|bf16>x2.f32 d,a,b;", "b32 f32 f32", {}, 80},
    {"cvt.<rn|rz><.relu|.satfinite>.<f16|bf16>.f32 d,a;", "b16 f32", {}, 80},
    {"cvt.rna<|.satfinite>.tf32.f32 d,a;", "b32 f32", {}, 80},
    {"cvt.<rn|rz><|.relu>.tf32.f32 d,a;", "b32 f32", {}, 90},
    {"cvt.rn.satfinite<|.relu>.<e4m3|e5m2>x2.f32 d,a,b;", "b16 f32 f32", {}, 89},
    {"cvt.rn.satfinite<|.relu>.<e4m3|e5m2>x2.f16x2 d,a;", "b16 f16x2", {}, 89},
    {"cvt.rn<|.relu>.f16x2.<e4m3|e5m2>x2 d,a;", "b32 f16", {}, 89},
    {"cvt.<rn|rz|rm|rp>.bf16.<s16|u16|u32|s64|u64> d,a;", "bf16 $2", {}, 90},
    {"cvt.<rni|rzi|rmi|rpi>.<s16|u16|s32|u32|s64|u64|bf16>.bf16 d,a;", "$2 bf16", {}, 90},
    {".reg .b8 byte; cvt.rzi.<s8|u8>.bf16 byte,a; cvt.u32.u8 d,byte;", "b32 bf16", {}, 90},
    {"cvt.rn.bf16.f16 d,a;", "bf16 f16", {}, 90},
    {"cvt.rn.f16.bf16 d,a;", "f16 bf16", {}, 90},
    {"cvt.f64.bf16 d,a;", "f64 bf16", {}, 90},
};

const std::vector<Form> access_forms = {
    {".reg .b64 policy; createpolicy.fractional.L2::evict_<last|first>.b64 policy,0.5; "
     "st.global.L2::cache_hint.b32 [own_global],a,policy; atom.global.add.L2::cache_hint.u32 "
     "t,[own_global],b,policy; "
     "ld.global.L2::cache_hint.L2::128B.b32 d,[own_global],policy;",
     "b32 b32 b32",
     {},
     80},
    {"st.relaxed.cluster.global.b32 [own_global],a; "
     "<fence.acq_rel.cluster|fence.proxy.async|fence.mbarrier_init.release.cluster|griddepcontrol.wait|"
     "griddepcontrol.launch_dependents|prefetch.global.L2::evict_last [own_global]>; "
     "ld.acquire.cluster.global.b32 d,[own_global];",
     "b32 b32",
     {},
     90},
    {"st.<global|shared>.b16 [own_$1],a; atom.$1.add.noftz.bf16 t,[own_$1],b; ld.$1.b16 d,[own_$1];",
     "bf16 bf16 bf16",
     {},
     90},
    {"st.<global|shared>.b32 [own_$1],a; atom.$1.add.noftz.bf16x2 t,[own_$1],b; ld.$1.b32 d,[own_$1];",
     "bf16x2 bf16x2 bf16x2",
     {},
     90},
    {"st.global.v2.b32 [own_global],{a,b}; atom.global.add.v2.f32 {t,u},[own_global],{c,e}; "
     "ld.global.b32 d,[own_global+<0|4>]; mad.lo.u32 d,t,3,d; mad.lo.u32 d,u,5,d;",
     "f32 f32 f32 f32 f32",
     {},
     90},
    {"st.global.v4.b32 [own_global],{a,b,c,e}; red.global.add<.v4.f32|.noftz.v4.f16x2|.noftz.v4.bf16x2> "
     "[own_global],{b,c,e,a}; "
     "ld.global.v4.b32 {a,b,c,e},[own_global]; mad.lo.u32 d,a,3,b; mad.lo.u32 d,d,3,c; mad.lo.u32 d,d,3,e;",
     "f32 f32 f32 f32 f32",
     {},
     90},
    {"cvta.<global|shared>.u64 t,own_$1; isspacep.shared::cluster p,t; selp.b64 d,a,0,p;", "b64 b64", {}, 90},
};

// A copy overwrites the thread's 16 bytes with its operands, or a part of them.
const std::string before_a_copy = "st.shared.v4.b32 [own_shared],{b,b,b,b}; ";
const std::string after_a_copy = " ld.shared.v2.b64 {t,u},[own_shared]; mad.lo.u64 d,t,3,u;";

const std::vector<Form> copy_forms = {
    {before_a_copy +
         "cp.async.ca.shared.global [own_shared],[own_global],<4|8|16>; "
         "<cp.async.wait_all|cp.async.commit_group; cp.async.wait_group 0>;" +
         after_a_copy,
     "b64 b64 b32",
     {},
     80},
    {before_a_copy +
         "rem.u32 b,b,<4|8|16>; cp.async.ca.shared.global [own_shared],[own_global],$1,b; "
         "cp.async.wait_all;" +
         after_a_copy,
     "b64 b64 b32",
     {},
     80},
    {before_a_copy +
         "cp.async.cg.shared.global.L2::128B [own_shared],[own_global],16,<c|0|16>; cp.async.wait_all;" +
         after_a_copy,
     "b64 b64 b32 pred",
     {},
     80},
    {before_a_copy +
         "createpolicy.fractional.L2::evict_first.b64 t; "
         "cp.async.cg.shared.global.L2::cache_hint [own_shared],[own_global],16<|,12>,t; cp.async.wait_all;" +
         after_a_copy,
     "b64 b64 b32",
     {},
     80},
};

// Each thread has a barrier of its own, and notes in `d` whether a phase is over at two points.
const std::string note_phase = " selp.u64 u,1,0,p; mad.lo.u64 d,d,2,u; ";

const std::vector<Form> memory_barrier_forms = {
    {"mov.b64 d,0; mbarrier.init.shared.b64 [own_shared],<2|3>; mbarrier.arrive<|_drop>.shared.b64 "
     "t,[own_shared]; "
     "mbarrier.test_wait.shared.b64 p,[own_shared],t;" +
         note_phase +
         "mbarrier.arrive.shared.b64 _,[own_shared]; mbarrier.test_wait.shared.b64 p,[own_shared],t;" +
         note_phase +
         "mbarrier.arrive.shared.b64 _,[own_shared]; mbarrier.test_wait.parity.shared.b64 p,[own_shared],1;" +
         note_phase + "mbarrier.inval.shared.b64 [own_shared];",
     "b64",
     {},
     80},
    {".reg .b64 state, generic; cvta.shared.u64 generic,own_shared; add.u32 t,a,9; and.b32 t,t,0xffff; "
     "add.u32 t,t,9; "
     "mbarrier.init.b64 [generic],t; mbarrier.arrive<|_drop>.noComplete.b64 state,[generic],3; "
     "mbarrier.arrive.noComplete.b64 state,[generic],2; mbarrier.pending_count.b64 d,state;",
     "b32 b32",
     {},
     80},
    {"mov.b64 d,0; mbarrier.init.shared.b64 [own_shared],3; mbarrier.arrive.shared::cta.b64 "
     "t,[own_shared],2; "
     "<mbarrier.arrive.expect_tx.release.cta.shared.b64 _,[own_shared],48|"
     "mbarrier.expect_tx.shared.b64 [own_shared],48; mbarrier.arrive.shared.b64 _,[own_shared]>; "
     "mbarrier.test_wait.shared.b64 p,[own_shared],t;" +
         note_phase +
         "mbarrier.complete_tx.shared.b64 [own_shared],48; "
         "again: mbarrier.try_wait<.shared.b64 p,[own_shared],t|.parity.acquire.cta.shared.b64 "
         "p,[own_shared],0,100>; @!p bra again;" +
         note_phase,
     "b64",
     {},
     90},
    {"mbarrier.init.shared.b64 [own_shared],1; cp.async.ca.shared.global [own_shared+8],[own_global],8; "
     "cp.async.mbarrier.arrive<.noinc.shared.b64|.shared.b64 [own_shared]; mbarrier.arrive.shared.b64 _,> "
     "[own_shared]; "
     "again: mbarrier.test_wait.parity.shared.b64 p,[own_shared],0; @!p bra again; ld.shared.b64 "
     "d,[own_shared+8];",
     "b64 b64",
     {},
     80},
};

// A thread's 16 bytes are one line of a tile.
const std::string four_tiles =
    ".reg .b32 v, w; mov.b32 u,0; mov.b32 v,0; mov.b32 w,0; "
    "st.shared.v4.b32 [own_shared],{a,b,c,e}; bar.warp.sync -1; ";
const std::string fold_tiles = " mad.lo.u32 d,t,3,u; mad.lo.u32 d,d,3,v; mad.lo.u32 d,d,3,w;";

const std::vector<Form> whole_warp_forms = {
    {"redux.sync.<add.s|add.u|min.s|min.u|max.s|max.u|and.b|or.b|xor.b>32 d,a,-1;", "b32 b32", {}, 80},
    {"and.b32 t,lane,24; shl.b32 t,255,t; redux.sync.<add.u|min.s|and.b>32 d,a,t;", "b32 b32", {}, 80},
    {"and.b32 t,lane,24; shl.b32 t,255,t; elect.sync t|p,<t|-1>; selp.b32 u,64,0,p; or.b32 d,t,u;",
     "b32",
     {},
     90},
    {"mov.u32 "
     "d,%<clusterid.x|nclusterid.x|cluster_ctaid.x|cluster_nctaid.y|cluster_ctarank|cluster_nctarank>;",
     "b32",
     {},
     90},
    {"mov.pred d,%is_explicit_cluster;", "pred", {}, 90},
    {"movmatrix.sync.aligned.m8n8.trans.b16 d,a;", "b32 b32"},
    {four_tiles +
         "ldmatrix.sync.aligned.m8n8<|.trans>.shared<.x1.b16 {t}|.x2.b16 {t,u}|.x4.b16 "
         "{t,u,v,w}>,[own_shared];" +
         fold_tiles,
     "b32 b32 b32 b32 b32"},
    {four_tiles +
         "stmatrix.sync.aligned.m8n8<|.trans>.shared<.x1.b16 [own_shared],{e}|.x2.b16 "
         "[own_shared],{e,c}|.x4.b16 [own_shared],{e,c,b,a}>; "
         "bar.warp.sync -1; ld.shared.v4.b32 {t,u,v,w},[own_shared];" +
         fold_tiles,
     "b32 b32 b32 b32 b32",
     {},
     90},
};

}  // namespace

std::vector<Form> newer_forms() {
  std::vector<Form> forms;
  for (const auto* group : {&arithmetic_forms, &narrowing_forms, &access_forms, &copy_forms,
                            &memory_barrier_forms, &whole_warp_forms}) {
    forms.insert(forms.end(), group->begin(), group->end());
  }
  return forms;
}

}  // namespace cugrade::emulator
