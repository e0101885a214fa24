"""`.profile()` in a Rust cell."""

SETUP = """%%opencl
kernel void spread(global const float *in, global float *out, int stride) {
    out[get_global_id(0)] = 2 * in[stride * get_global_id(0)];
}
kernel void slow(global float *out) {
    float x = 0;
    for (int k = 0; k < 40000; k++) x = x * 0.5f + 1;
    out[get_global_id(0)] = x;
}
%buffer float in[2048] = iota
%buffer float out[8192]"""


def test_a_profile_is_shown_and_gives_the_totals_that_expect_has(kernel):
    kernel.ok(SETUP)
    cell = kernel.ok("""let (from, out) = (cl::get::<f32>("in")?, cl::get::<f32>("out")?);
let counts = cl::launch("spread").global(48).arg(&from).arg(&out).arg(32).profile()?;
assert_eq!((counts.global_read_sectors, counts.global_write_sectors, counts.flops), (48, 6, 48));
assert_eq!((counts.is_estimate, out.read()?[1]), (false, 0.0));
print!("{counts:#?}");""")
    [shown] = (it["text/plain"] for it in cell.displays if "`in`" in it["text/plain"])
    assert ".local(…)" in shown
    assert "`local=" not in shown
    totals = [line.strip(" ,").split(": ") for line in cell.stdout.splitlines()[1:-2]]
    assert len(totals) == 14
    kernel.ok("\n".join(f"%expect profile.{name} == {value}" for name, value in totals))

    cell = kernel.ok("""let slow = cl::launch("slow").global(8192).local(32).arg(&out);
(slow.clone().profile()?.is_estimate, slow.check(true).profile()?.flops)""")
    assert cell.result == f"(true, {8192 * 80000})"
    found = kernel.fails('cl::launch("slow").global(8).local(3).arg(&out).profile()?;', "work-size")
    assert ".local(" in found.help
