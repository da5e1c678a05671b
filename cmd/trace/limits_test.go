package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trace/trace/internal/testenv"
)

// A breach is a command that passes a limit, and what its message must say. A word such as
// FILE.csv stands for a file of the given content, and JOBS for a small log.
type breach struct {
	command, want string
	content       func() string
}

func fixed(text string) func() string { return func() string { return text } }

// repeated returns head and n times format, in which %[1]d counts from 1.
func repeated(head, format string, n int) func() string {
	return func() string {
		if !strings.Contains(format, "%") {
			return head + strings.Repeat(format, n)
		}
		text := []byte(head)
		for i := range n {
			text = fmt.Appendf(text, format, i+1)
		}
		return string(text)
	}
}

// sweep returns a study of n × n points.
func sweep(top string, n int) func() string {
	return fixed(top + "workload = 'JOBS'\n[sweep]\n" + repeated("limit = [", "%d,", n)() + repeated("]\nextension = [", "%d,", n)() + "]\n")
}

const (
	swfJob    = "1 0 0 10 1 -1 -1 1 10 -1 1 1 1 1 1 1 -1 -1\n"
	jobsTop   = "job_id,submit,run_time,procs\n"
	tasksTop  = "job_id,workflow,submit,run_time,procs\n"
	edgesTop  = "job_id,workflow,submit,run_time,procs,depends_on,parent_bytes\n"
	resultTop = "policy,load,mean_response\n"
)

var breaches = map[string]breach{
	"A line of an SWF, GWF, sacct, PBS or JSON log": {"analyze FILE.swf", "limit of 16 MiB", repeated(swfJob, "1", 16<<20+1)},
	"A row of CSV, or of a Google trace":            {"analyze FILE.csv", "limit of 1 MiB", repeated(jobsTop+"1,0,1,1\n", "1", 4<<20)},
	"Different keys in JSON lines":                  {"analyze FILE.json", "10000 different keys", repeated("", `{"submit":1,"run_time":1,"procs":1,"k%d":1}`+"\n", 10_000)},
	"A record batch of an Arrow file":               {}, // too large for a test
	"Tasks modelled for one SWIM job":               {"analyze FILE.tsv", "limit of 10000000", fixed("job0\t0\t0\t2e15\t0\t0\n")},
	"A TOML file":                                   {"replay JOBS --clusters FILE.toml", "at most 64 MiB", repeated("", "#", 64<<20+1)},
	"A time or duration in a log":                   {"analyze FILE.csv", "past the limit", fixed(jobsTop + "1,0,1.1e11,1\n")},
	"A duration in a flag, key or expression":       {"replay JOBS --warmup 1.1e11", "limit of 1e+11", nil},
	"The end of a replay":                           {"replay FILE.csv --clusters 1", "after 1e+12 s", repeated(jobsTop, "%d,0,1e11,1\n", 12)},
	"A job's size in a replay":                      {"replay FILE.csv --clusters 4", "past the limit", fixed(jobsTop + "1,0,1,2147483648\n")},
	"A job's size in `analyze`":                     {"analyze FILE.csv", "limit of 1e+11", fixed(jobsTop + "1,0,1,1.1e11\n")},
	"Clusters, and so components of a placed job":   {"replay JOBS --clusters 4097x1", "more than 4096", nil},
	"Processors":                        {"replay JOBS --clusters 1000000001", "more than 1000000000", nil},
	"Machines":                          {"replay JOBS --clusters FILE.toml", "to 1000000 machines", fixed("[[machines]]\ncpu = 1\ncount = 1000001")},
	"A machine's CPU, memory or GPUs":   {"replay JOBS --clusters FILE.toml", "and 100000000", fixed("[[machines]]\ncpu = 1.1e8")},
	"A cluster's speed, or its inverse": {"replay JOBS --clusters 4:speed=1001", "0.001 and 1000", nil},
	"Jobs in a replay":                  {}, // too many for a test
	"`--load`":                          {"replay JOBS --load 1000001", "--load must be", nil},
	"`--extension` and other factors of `--cost`, or their inverses": {"replay JOBS --extension 1000001", "and 1e+06", nil},
	"Rows of `--cost table:FILE`":                                    {"replay JOBS --cost table:FILE.csv", "more than 100000", repeated("size,components,run_time\n", "%d,1,1\n", 100_001)},
	"A count in a policy's key":                                      {"replay JOBS --policy gs:limit=2147483648", "to 2147483647", nil},
	"The policy key `classes`":                                       {"replay JOBS --policy classes:classes=101", "to 100", nil},
	"An answer of a policy's program":                                {}, // needs a program; package replay/program tests it
	"Characters of an expression":                                    {"analyze JOBS --where procs>" + strings.Repeat("1", 1<<15), "limit is 32768", nil},
	"Terms of an expression":                                         {"analyze JOBS --where procs>0" + strings.Repeat("+1", 5001), "maximum allowed nodes", nil},
	"Policies × loads in a schedule without settings":                {"verify FILE.csv --clusters 1", "at most 10000", repeated("policy,job_id,start,end,placement\n", "p%d,1,0,1,0:1\n", 10_001)},
	"`generate --jobs`":                                              {"generate -o OUT.csv --jobs 10000000001", "to 10000000000", nil},
	"`generate --users`":                                             {"generate -o OUT.csv --users 1000001", "to 1000000", nil},
	"The last arrival of `generate` or `transform`":                  {"transform JOBS -o OUT.csv --scale-load 1e-12", "after 1e+11 s", nil},
	"Different sizes of a distribution":                              {"generate -o OUT.csv --clusters 9000000 --sizes uniform:1,4194306", "more than 4194304", nil},
	"`transform --scale-sizes` and `--scale-load`":                   {"transform JOBS -o OUT.csv --scale-sizes 1000001", "at most 1e+06", nil},
	"`analyze --classes`":                                            {"analyze JOBS --classes 33", "to 32", nil},
	"`capacity --backlog`":                                           {"capacity --backlog 100001", "to 100000", nil},
	"Jobs that run at once in `capacity`":                            {"capacity --clusters 200001 --sizes const:1 --method simulation", "at most 200000", nil},
	"Figures and tables in a study file":                             {"study run FILE.toml", "at most 100 figures", repeated("", "[[figure]]\n", 101)},
	"`tune --budget`":                                                {"tune JOBS --budget 100001", "to 100000", nil},
	"A study file":                                                   {"study run FILE.toml", "over 256 KiB", repeated("", "#", 256<<10+1)},
	"Points":                                                         {"study run FILE.toml", "limits are 100000 points", sweep("", 317)},
	"Runs":                                                           {"study run FILE.toml", "and 1000000 runs", sweep("replications = 101\n", 100)},
	"Shards":                                                         {"study run FILE.toml --shard 1/1000001", "--shard cannot be", sweep("", 2)},
	"Columns of a pivot: `--across`, `study report --columns`":       {}, // needs a study that has run
	"Files that a `slurm.conf` includes":                             {"replay JOBS --policy slurm:slurm-conf=FILE.conf", "more than 1000 files", fixed("Include FILE.conf\n")},
	"Series":                                                         {"plot curves FILE.csv -x load -o OUT.svg", "42 is the most", repeated(resultTop, "p%d,1,1\n", 43)},
	"Panels":                                                         {"plot curves FILE.csv -x load --facet policy -o OUT.svg", "limit is 26", repeated(resultTop, "p%d,1,1\n", 27)},
	"Groups of bars":                                                 {"plot curves FILE.csv -x policy -o OUT.svg", "limit is 200", repeated(resultTop, "p%d,1,1\n", 201)},
	"Rows of results":                                                {"plot curves FILE.csv -o OUT.svg", "over 200000 rows", repeated(resultTop, "p,%d,1\n", 200_001)},
	"Width or height":                                                {"plot sizes JOBS --width 101cm -o OUT.svg", "to 100cm", nil},

	"A workflow's file":                      {}, // too large for a test
	"Bursts in a recording of the scheduler": {},
	"Rows of `--outages`":                    {"replay JOBS --outages FILE.csv", "at most 1000000", repeated("from,to\n", "1,2\n", 1_000_001)},
	"Rows of a series of carbon or price":    {"replay JOBS --power idle=1,busy=2,carbon=FILE.csv", "at most 1000000", repeated("time,value\n", "1,2\n", 1_000_001)},
	"Arrivals of `--submit-at`":              {"analyze FILE.xml --submit-at every=1,count=1000001", "limit of 1000000", fixed(`<adag><job id="a" runtime="1"/></adag>`)},
	"Instances of one of Alibaba's tasks":    {"analyze FILE.csv --level instance", "limit of 1e+07", fixed("M1,10000001,j_1,1,Terminated,1000,1100,50,0.2\n")},
	"Hosts in a list":                        {"replay JOBS --clusters FILE.conf", "more than 1000000", fixed("NodeName=n[1-1000001]\nPartitionName=p Nodes=ALL\n")},
	"A node's CPUs":                          {"replay JOBS --clusters FILE.toml", "to 1000000 CPUs", fixed("[[nodes]]\nhosts = 'n'\ncpus = 1000001")},
	"Partitions":                             {"replay JOBS --clusters FILE.conf", "at most 4096", repeated("NodeName=n\n", "PartitionName=p%d Nodes=n\n", 4097)},

	"CPUs under an operating system's scheduler":     {"replay JOBS --clusters 16385 --policy cfs", "16384", nil},
	"The policy key `schedulers`":                    {"replay JOBS --policy omega:schedulers=1001", "to 1000", nil},
	"`--replicas`":                                   {"replay JOBS --replicas 17", "to 16", nil},
	"Ready tasks in a round of `minmin` or `maxmin`": {"replay FILE.csv --clusters 2 --policy minmin", "limit of 20000", repeated(tasksTop, "%d,w,0,1,1\n", 20_001)},
	"Tasks in a topology of streams":                 {"replay FILE.csv --clusters 20000 --policy rstorm", "more than 10000", repeated(edgesTop+"0,w,0,1,1,,\n", "%d,w,0,1,1,0,1\n", 10_000)},
	"Pieces of a schedule that shares time":          {"replay FILE.csv --clusters 1 --policy rr:quantum=1ms -o OUT.csv", "limit of 10000000", repeated(jobsTop, "%d,0,50000,1\n", 2)},
	"`generate --threads`, of each kind":             {"generate -o OUT.csv --model threads --threads 1000001,1", "up to 1000000", nil},
	"Periods of `usage`":                             {"usage FILE.csv --period day --clusters 1", "over 20000", fixed("submit,wait,run_time,procs\n2000-01-01T00:00,0,1.8e9,1\n")},
	"`calibrate --budget`":                           {"calibrate JOBS --budget 100001", "to 100000", nil},
}

func TestEveryLimitInTheManualIsRefused(t *testing.T) {
	page := string(mustRead(t, filepath.Join(testenv.Root(t), "docs", "limits.md")))
	rows := regexp.MustCompile(`(?m)^\| ([^|]+) \| \d[^|]* \|$`).FindAllStringSubmatch(page, -1)
	if len(rows) != len(breaches) {
		t.Errorf("the manual has %d limits, and the test %d", len(rows), len(breaches))
	}
	for _, row := range rows {
		if b, tested := breaches[row[1]]; !tested {
			t.Errorf("nothing tests the limit %q", row[1])
		} else if b.command != "" {
			t.Run(row[1], b.try)
		}
	}
}

func (b breach) try(t *testing.T) {
	t.Chdir(t.TempDir())
	mustWrite(t, "JOBS", []byte("; MaxProcs: 4\n"+swfJob+"2 5"+swfJob[3:]))
	if b.content != nil {
		mustWrite(t, regexp.MustCompile(`FILE\.\w+`).FindString(b.command), []byte(b.content()))
	}
	before, _ := os.ReadDir(".")
	var message strings.Builder
	if status := execute(strings.Fields(b.command), nil, io.Discard, &message); status == 0 || !strings.Contains(message.String(), b.want) || message.Len() > 500 {
		t.Errorf("want a short refusal with %q, got status %d and %.600s", b.want, status, &message)
	}
	if after, _ := os.ReadDir("."); len(after) != len(before) {
		t.Errorf("it left %v", after)
	}
}
