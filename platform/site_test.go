package platform

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	slurmConf = `ClusterName=lab
StoragePass=secret
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
AccountingStorageEnforce=limits,qos
TopologyPlugin=topology/tree
DefMemPerCPU=1000
Include nodes.conf
NodeSet=fast Feature=ib
PartitionName=DEFAULT MaxTime=1-00:00:00 AllowGroups=all State=UP
PartitionName=batch Nodes=fast,n10 Default=YES DefaultTime=30
PartitionName=gpu Nodes=g[1-2] MaxTime=UNLIMITED PriorityTier=5 QOS=gpu DefMemPerNode=8000 \
	OverSubscribe=EXCLUSIVE MaxCPUsPerNode=4
`
	nodesConf = `NodeName=DEFAULT Sockets=2 CoresPerSocket=2 RealMemory=16000 # as delivered
NodeName=n10
NodeName=n[1-3] Feature=ib
NodeName=n4 Feature=ib State=FUTURE
NodeName=g[1-2] ThreadsPerCore=2 Gres=gpu:2,mps:200 Weight=10 MemSpecLimit=1000
NodeName=login CPUs=2
`
	gresConf     = "NodeName=g1 Name=gpu Type=a100 File=/dev/nvidia[0-1]\nName=gpu Type=v100 Count=2\n"
	topologyConf = "SwitchName=s1 Nodes=n[1-20]\nSwitchName=s2 Nodes=g[1-2]\nSwitchName=top Switches=s[1-2]\n"

	qosTable = `Name|Priority|Flags|GrpTRES|GrpTRESMins|MaxWall|MaxTRESPU|MaxJobsPU|MaxSubmitPU
normal|10|||||cpu=8,mem=1G|4|100
gpu|0||gres/gpu=3|cpu=500|||1|
long|0|PartitionTimeLimit,OverPartQOS|||7-00:00:00||2|
`
	assocTable = `Cluster|Account|User|Par Name|Share|GrpTRES|MaxJobs|MaxWall
lab|root|||1|||
lab|science||root|1|node=3|9|
lab|physics||science|3|||02:00:00
lab|physics|ada||1|||
`
)

// saved writes files, given as names and texts, to one folder, and returns the path of the first.
func saved(t testing.TB, files ...string) string {
	t.Helper()
	folder := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(folder, files[i]), []byte(files[i+1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, files[0])
}

func lab(t *testing.T) Platform {
	t.Helper()
	p := parsed(t, saved(t, "slurm.conf", slurmConf, "nodes.conf", nodesConf, "gres.conf", gresConf, "topology.conf", topologyConf))
	for _, table := range []string{qosTable, assocTable} {
		var err error
		p, err = p.WithLimits(saved(t, "limits.txt", table))
		if err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func wantError(t *testing.T, input string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%q gives %v; want %q", input, err, want)
	}
}

func TestSlurmConf(t *testing.T) {
	p := lab(t)
	wantEqual(t, p.String(), "6 nodes with 32 CPUs")
	wantEqual(t, p.Site.Nodes, []NodeGroup{
		{Hosts: "g1", CPUs: 8, Threads: 2, Memory: 15000, GPUs: []GPUs{{"a100", 2}}, Weight: 10},
		{Hosts: "g2", CPUs: 8, Threads: 2, Memory: 15000, GPUs: []GPUs{{"v100", 2}}, Weight: 10},
		{Hosts: "n[1-3]", CPUs: 4, Memory: 16000, Features: []string{"ib"}, Weight: 1},
		{Hosts: "n10", CPUs: 4, Memory: 16000, Weight: 1},
	})
	wantEqual(t, p.Site.Partitions, []Partition{
		{Name: "batch", Nodes: "n[1-3,10]", Default: true, MaxTime: 86400, DefaultTime: 1800, Tier: 1, JobFactor: 1, MemoryPerCPU: 1000},
		{Name: "gpu", Nodes: "g[1-2]", Tier: 5, JobFactor: 1, MemoryPerNode: 8000, QOS: "gpu", WholeNodes: true},
	})
	layout, _ := p.Site.Layout()
	wantEqual(t, layout.Switches, [][]int32{{2, 3, 4, 5}, {0, 1}, {0, 1, 2, 3, 4, 5}})
	wantEqual(t, layout.Levels, []int{0, 0, 1})
	var warnings []string
	for _, warning := range p.Site.Warnings {
		warnings = append(warnings, warning[strings.Index(warning, ": ")+2:])
	}
	wantEqual(t, warnings, []string{
		"ignored, though they affect scheduling: Gres=mps, partitions' MaxCPUsPerNode",
		"left out, as they are down or in no partition: login, n4",
		"ignored, though they affect scheduling: GrpTRESMins",
	})
	if strings.Contains(p.Site.Slurm, "secret") {
		t.Errorf("the site keeps a setting that has nothing to do with scheduling:\n%s", p.Site.Slurm)
	}
}

func TestMemoryCountsOnlyWhereSlurmCountsIt(t *testing.T) {
	for settings, want := range map[string]int64{"": 100, "SelectTypeParameters=CR_CPU": 0, "SelectType=select/linear": 0, "selecttypeparameters=cr_cpu_memory": 100} {
		p := parsed(t, saved(t, "slurm.conf", "\ufeffNodeName=n1 CPUs=2 RealMemory=100\r\n"+settings))
		wantEqual(t, p.Site.Nodes[0].Memory, want)
	}
}

func TestMistakesInSlurmConf(t *testing.T) {
	for text, want := range map[string]string{
		"\nNodeName=n[1-4 CPUs=2":                   `slurm.conf:2: the host list "n[1-4" is broken: a [ has no ] after it`,
		"NodeName=n1\nPartitionName=p Nodes=n[2-1]": "slurm.conf:2: the host list",
		"NodeName=n1\nPartitionName=p Nodes=n[1-2]": "partition p: there is no node n2",
		"NodeName=n1\nNodeName=n[1-2]":              "slurm.conf:2: node n1 is defined twice",
		"NodeName=n1 CPUs=many":                     "CPUs=many: it must be a whole number",
		"NodeName=n1\nPartitionName=p MaxTime=soon": "slurm.conf:2: MaxTime=soon: it must be a time",
		"NodeName n1":                    "is not Name=value",
		"Include gone.conf":              "ignored an Include",
		"SchedulerType = sched/backfill": "defines no nodes",
	} {
		_, err := Parse(saved(t, "slurm.conf", text))
		wantError(t, text, err, want)
	}
}

func TestWhichLimitsHold(t *testing.T) {
	limiter := lab(t).Site.Limiter()
	for owner, want := range map[Owner]string{
		// The QOS's four jobs override the association's nine.
		{"ada", "physics", "normal", "", "batch"}: "user:4 jobs 8 CPUs 1024 MiB; :3 nodes; job:7200 s",
		// The partition's QOS overrides only the cap that it has itself.
		{"bob", "", "normal", "", "gpu"}:      ":3 GPUs; user:1 jobs; user:8 CPUs 1024 MiB",
		{"ada", "physics", "long", "", "gpu"}: ":3 GPUs; user:2 jobs; job:604800 s; :3 nodes",
		{"ada", "physics", "", "", "batch"}:   ":3 nodes; user:9 jobs; job:7200 s",
		{"ada", "science", "", "", "batch"}:   ":3 nodes",
	} {
		var bounds []string
		for _, b := range limiter.Of(owner) {
			var caps []string
			for i, amount := range []int64{b.Jobs, b.CPUs, b.Nodes, b.GPUs, b.Memory, int64(b.Time)} {
				if amount > 0 {
					caps = append(caps, fmt.Sprint(amount, " ", []string{"jobs", "CPUs", "nodes", "GPUs", "MiB", "s"}[i]))
				}
			}
			bounds = append(bounds, string(b.Per)+":"+strings.Join(caps, " "))
		}
		wantEqual(t, strings.Join(bounds, "; "), want)
	}
}

func TestLimitsFromADump(t *testing.T) {
	p, err := Platform{}.WithLimits(saved(t, "lab.cfg", "Cluster - 'lab':Fairshare=1\nParent - 'root'\nAccount - 'physics':GrpTRES=cpu=16\n"+
		"Parent - 'physics'\nUser - 'ada':MaxWallDurationPerJob=01:30:00:MaxJobs=2\n"))
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, p.Site.Limits, []Limit{
		{Account: "physics", CPUs: 16}, {User: "ada", Account: "physics", Per: PerUser, Jobs: 2}, {User: "ada", Account: "physics", Per: PerJob, Time: 5400},
	})
}

const typedSite = `[[clusters]]
name = "a"
[[clusters]]
name = "b"

[[nodes]]
hosts = "b[1-2]"
cluster = "b"
cpus = 4
gpus = 2
watts = { idle = 200, busy = 900 }

[[nodes]]
hosts = "a[1-2]"
cluster = "a"
cpus = 8
memory = "16G"

[[limits]]
per = "user"
memory = 2_000
time = "2-00:00:00"

[[calendar]]
kind = "Reservation"
name = "course"
from = 2024-03-01T08:00:00
to = "2024-03-02"
nodes = "a1"

[[calendar]]
kind = "retired"
from = -5

[overhead]
end = 1.5

[power]
idle = 95
busy = 190.738
down_after = 0
cap = "2kW"
levels = "0.5@120 0.8@160"
carbon = "300@0h 450@8h daily"
price = 0.25
`

func TestSiteInTOML(t *testing.T) {
	p, err := decode(typedSite)
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, p.Clusters, []Cluster{{Name: "a", Procs: 16}, {Name: "b", Procs: 8}})
	wantEqual(t, p.Site.Nodes[0], NodeGroup{Hosts: "a[1-2]", CPUs: 8, Memory: 16384})
	wantEqual(t, p.Site.Limits, []Limit{{Per: PerUser, Memory: 2000, Time: 172800}})
	wantEqual(t, p.Site.Calendar[0], Event{
		Kind: Reservation, Name: "course", From: Moment{Date: "2024-03-01T08:00:00"}, To: Moment{Date: "2024-03-02"}, Planned: true, Nodes: "a1",
	})
	wantEqual(t, *p.Site.Power, Power{
		Watts: Watts{Idle: 95, Busy: 190.738}, DownAfter: new(0.0), Cap: 2000, Levels: []Level{{0.8, 160}, {0.5, 120}},
		Carbon: Series{Steps: []Step{{Moment{}, 300}, {Moment{Seconds: 28800}, 450}}, Daily: true}, Price: Series{Steps: []Step{{Value: 0.25}}},
	})
}

func TestASiteIsReadAsItWasWritten(t *testing.T) {
	typed, _ := decode(typedSite)
	plain, _ := parsed(t, "2x8").Changed("per-user.jobs=2", "overhead.start=3")
	for _, p := range []Platform{lab(t), typed, plain} {
		wantReadAsWritten(t, p)
	}
}

func wantReadAsWritten(t *testing.T, p Platform) {
	t.Helper()
	p.Site.Warnings, p.Site.Files = nil, nil
	var text strings.Builder
	if err := Write(&text, p); err != nil {
		t.Fatal(err)
	}
	again, err := decode(text.String())
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, again.Clusters, p.Clusters)
	wantEqual(t, *again.Site, *p.Site)
}

func TestMistakesInASite(t *testing.T) {
	const nodes = "[[nodes]]\nhosts = 'n[1-2]'\ncpus = 2\n"
	for text, want := range map[string]string{
		nodes + "memory = 'lots'": "not an amount of memory",
		nodes + "cpu = 2":         `p.toml:4: unknown key "nodes.cpu"`,
		nodes + "[[partitions]]\nname = 'p'\nnodes = 'n[1-3]'":      "partition p: there is no node n3",
		nodes + "[[clusters]]\nprocs = 5":                           "its nodes have 4 CPUs",
		nodes + "[[calendar]]\nfrom = 5\nto = 5":                    "after its time from",
		nodes + "[[calendar]]\nfrom = 5":                            "to: a time is missing",
		nodes + "[[switches]]\nname = 's'\nswitches = 's'":          "switch s is below itself",
		"[[clusters]]\nprocs = 4\n[[limits]]\nper = 'user'":         "it needs jobs, cpus",
		"[[clusters]]\nprocs = 4\n[[partitions]]\nname = 'p'":       "need nodes",
		"[[clusters]]\nprocs = 4\n[power]\nidle = 95":               "needs the watts when idle and when busy",
		"[[clusters]]\nprocs = 4\n[power]\nbusy = 9\nspeed = 0.5":   "no level has the speed 0.5",
		"[[clusters]]\nprocs = 4\n[power]\nbusy = 9\ndownafter = 1": `"down-after"`,
		"[[machines]]\ncpu = 4\n[overhead]\nend = 1":                "not with machines",
	} {
		_, err := decode(text)
		wantError(t, text, err, want)
	}
}

func TestChanges(t *testing.T) {
	p := lab(t)
	before := *p.Site.Clone()
	changed := func(changes ...string) Platform {
		t.Helper()
		q, err := p.Changed(changes...)
		if err != nil {
			t.Fatal(err)
		}
		return q
	}
	grown := changed("nodes=+20")
	wantEqual(t, grown.String(), "26 nodes with 112 CPUs")
	wantEqual(t, grown.Site.Partitions[0].Nodes, "n[1-3,10],added[1-20]")
	wantEqual(t, grown.Site.Switches[0].Nodes, "n[1-3,10],added[1-20]")
	wantEqual(t, changed("partition.batch.nodes=2").String(), "4 nodes with 24 CPUs")
	// A node that another partition has too stays.
	wantEqual(t, changed("partition.gpu.hosts=g[1-2],n10", "partition.batch.nodes=-1").String(), "6 nodes with 32 CPUs")
	shorter := changed("partition.batch.max-time=12h").Site.Partitions[0]
	wantEqual(t, []float64{shorter.MaxTime, shorter.SplitTime}, []float64{43200, 86400})
	wantEqual(t, changed("qos.normal.per-user.jobs=+2").Site.Limiter().Of(Owner{QOS: "normal"})[0].Jobs, 6)
	wantEqual(t, len(changed("qos.gpu.gpus=none").Site.Limits), len(before.Limits)-1)
	wantEqual(t, changed("user.j.doe.cpus=4").Site.Limits[len(before.Limits)], Limit{User: "j.doe", CPUs: 4})
	wantEqual(t, changed("node.n[2-3].weight=7").Site.Nodes[3].Hosts, "n[2-3]")
	wantEqual(t, strings.HasSuffix(changed("slurm.PriorityWeightAge=5").Site.Slurm, "\nPriorityWeightAge=5\n"), true)
	wantEqual(t, *p.Site, before)
	for change, want := range map[string]string{
		"partition.bacth.nodes=+1":  `"batch"`,
		"partition.batch.nodes=-4":  "keeps at least 1 node",
		"partition.batch.maxtime=1": `"max-time"`,
		"qos.normal.jobs=+1":        "no such limit",
		"per-users.jobs=1":          "per is user",
		"slurm.SelectType=x":        "only the Priority and Scheduler settings",
		"procs=+8":                  "those of the nodes",
		"nodes":                     "write KEY=VALUE",
	} {
		_, err := p.Changed(change)
		wantError(t, change, err, want)
	}
}

func FuzzSite(f *testing.F) {
	f.Add(nodesConf, qosTable, "nodes=+2")
	f.Add(nodesConf+strings.Replace(slurmConf, "Include", "#", 1), assocTable, "partition.gpu.per-user.max-time=1h")
	f.Fuzz(func(t *testing.T, conf, limits, change string) {
		if text := strings.ToLower(conf + change); strings.Contains(text, "include") || strings.Contains(text, "carbon") || strings.Contains(text, "price") {
			return // these name files
		}
		p, err := Parse(saved(t, "slurm.conf", conf))
		if err != nil {
			return
		}
		if limited, err := p.WithLimits(saved(t, "limits.txt", limits)); err == nil {
			p = limited
		}
		if changed, err := p.Changed(change); err == nil {
			p = changed
		}
		if _, err := p.WithSite(p.Site); err != nil {
			t.Errorf("a site that was read is refused: %v", err)
		}
	})
}

// FuzzFilesBesideSlurmConf holds that whatever is read can be written as TOML and read again.
func FuzzFilesBesideSlurmConf(f *testing.F) {
	f.Add(gresConf, topologyConf)
	f.Fuzz(func(t *testing.T, gres, topology string) {
		if strings.Contains(strings.ToLower(gres+topology), "include") || !utf8.ValidString(gres+" "+topology) {
			return // it names a file, or has a name that TOML cannot hold
		}
		if p, err := Parse(saved(t, "slurm.conf", slurmConf, "nodes.conf", nodesConf, "gres.conf", gres, "topology.conf", topology)); err == nil {
			wantReadAsWritten(t, p)
		}
	})
}

func FuzzSiteInTOML(f *testing.F) {
	f.Add(strings.Replace(typedSite, "carbon", "#", 1))
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "/") {
			return // it could name a file outside the folder
		}
		if p, err := decode(text); err == nil && p.Site != nil {
			wantReadAsWritten(t, p)
		}
	})
}

func FuzzSeries(f *testing.F) {
	f.Add("time;value\n2024-03-01 08:00;1,5\n7d;-2\n")
	f.Fuzz(func(t *testing.T, table string) {
		if s, err := readSeries(saved(t, "grid.csv", table), "carbon"); err == nil && len(s.Steps) == 0 {
			t.Error("a series has no steps")
		}
	})
}
