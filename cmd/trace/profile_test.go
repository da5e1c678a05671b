package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/trace/trace/internal/testenv"
)

// BenchmarkProfile runs the replays that default.pgo is a profile of. CONTRIBUTING.md says how to renew it.
func BenchmarkProfile(b *testing.B) {
	hpc2n, ctc := testenv.Shared(b, "data/swf/HPC2N-2002-2.2-cln.swf.gz"), testenv.Shared(b, ctcLog)
	google, dir := testenv.Shared(b, "data/google2011"), b.TempDir()
	made := func(name string, args ...string) string {
		path := filepath.Join(dir, name)
		trace(b, append(args, "-o", path)...)
		return path
	}
	jobs := made("hpc2n.parquet", "ingest", hpc2n)
	for _, c := range []struct {
		times        int
		input, flags string
	}{
		{60, jobs, "--policy easy"},
		{15, jobs, "--policy easy:order=sjf"},
		{5, jobs, "--policy easy --clusters 4x60 --extension 1.25"},
		{10, jobs, "--policy easy++"},
		{3, jobs, "--policy slurm"},
		{3, jobs, "--policy gs,ls --clusters 4x60 --extension 1.25 --homes user"},
		{8, hpc2n, "--policy easy"},
		{5, made("ctc.parquet", "ingest", ctc), "--policy easy,conservative"},
		{5, ctc, "--policy easy --ties event -o " + filepath.Join(dir, "schedule.swf")},
		{1, made("ricc.parquet", "transform", testenv.Shared(b, "data/swf/RICC-2010-2.swf.gz"), "--first", "100000"), "--policy conservative,slurm"},
		{1, made("tasks.parquet", "ingest", google, "--level", "task"), "--policy borg --clusters " + made("cell.toml", "ingest", google, "--level", "machines")},
		{5, made("threads.parquet", "generate", "--model", "threads", "--jobs", "200000"), "--policy ps,cfs"},
	} {
		for range c.times * b.N {
			trace(b, append([]string{"replay", c.input}, strings.Fields(c.flags)...)...)
		}
	}
}
