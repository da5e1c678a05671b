package main

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trace/trace/internal/manual"
	"github.com/trace/trace/internal/testenv"
)

type validated struct {
	Group       string
	Jobs        int
	Rejected    int
	Recorded    float64 `json:"recorded_mean_wait"`
	Replayed    float64 `json:"mean_wait"`
	Correlation float64 `json:"rank_correlation"`
}

func (v validated) isClose() bool {
	return v.Rejected == 0 && math.Abs(v.Replayed-v.Recorded) <= max(0.15*v.Recorded, 5)
}

// A recordedSite is a real Slurm's configuration and record, with the least rank correlation to expect.
type recordedSite struct {
	site, log   string
	limits      []string
	correlation float64
}

var recordedSites = []recordedSite{
	{"a", "sacct.txt", nil, 0.85},
	{"b", "sacct.txt", []string{"sshare.txt"}, 0.7},
	{"c", "sacct.txt", []string{"qos.txt"}, 0.85},
	{"d", "sacct.txt", nil, 0.85},
	{"f", "sacct.txt", []string{"qos.txt", "assoc.txt"}, 0.85},
	{"micro", "slurm_acct.out.gz", nil, 0.7},
}

// validation returns the command line.
func (s recordedSite) validation(t *testing.T) []string {
	dir := testenv.Shared(t, "data/slurm/"+s.site)
	args := []string{"validate", filepath.Join(dir, s.log), "--clusters", filepath.Join(dir, "slurm.conf")}
	for _, name := range s.limits {
		args = append(args, "--limits", filepath.Join(dir, name))
	}
	return args
}

func TestReplaysOfARealSlurmAreCloseToItsRecord(t *testing.T) {
	t.Parallel()
	for _, c := range recordedSites {
		groups := rowsOf[validated](t, "validation", c.validation(t)...)
		for _, group := range groups {
			if !group.isClose() {
				t.Errorf("%s: %+v", c.site, group)
			}
		}
		if groups[0].Correlation < c.correlation {
			t.Errorf("%s: the rank correlation is %v, want at least %v", c.site, groups[0].Correlation, c.correlation)
		}
	}
}

// TestTheOperatorsTutorialOnARealSlurm fills the nodes twice over, and then runs the page's commands.
func TestTheOperatorsTutorialOnARealSlurm(t *testing.T) {
	needSlurm(t)
	dir := t.TempDir()
	var ids []string
	for _, asks := range []string{
		"--partition=batch --nodes=2 --ntasks=8",
		"--partition=batch --exclusive",
		"--partition=batch --mem=6000", // it waits, though the exclusive job asked for one CPU of four
		"--partition=batch --nodes=3 --ntasks=3",
		"--partition=gpu --gres=gpu:2",
		"--partition=gpu --gres=gpu:1", // it waits, though CPUs are idle
	} {
		submit := append(strings.Fields(asks), "--parsable", "--time=1", "--account=lab", "--output=/dev/null", "--wrap=sleep 15")
		ids = append(ids, strings.TrimSpace(runProgram(t, "sbatch", submit...)))
	}
	for began := time.Now(); ; time.Sleep(time.Second) {
		states := runProgram(t, "sacct", "--allocations", "--noheader", "--format=State", "--jobs="+strings.Join(ids, ","))
		if strings.Count(states, "COMPLETED") == len(ids) {
			break
		}
		if time.Since(began) > 3*time.Minute {
			t.Fatal("the jobs are still", states)
		}
	}

	page := string(mustRead(t, filepath.Join(testenv.Root(t), "docs", "tutorial-operator.md")))
	if err := manual.Follow(strings.NewReplacer("```console", "```sh", "\n$ ", "\n").Replace(page), dir); err != nil {
		t.Fatal(err)
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	groups := rowsOf[validated](t, "validation", "validate", in("jobs.parquet"), "--clusters", in("slurm.conf"), "--limits", in("qos.txt"), "--limits", in("assoc.txt"))
	for _, partition := range []string{"batch", "gpu"} {
		at := slices.IndexFunc(groups, func(v validated) bool { return v.Group == partition })
		if at < 0 || !groups[at].isClose() || groups[at].Replayed < 5 {
			t.Errorf("half the jobs of %s wait for about 15 s; got %+v", partition, groups)
		}
	}
}
