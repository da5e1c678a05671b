package main

import (
	"cmp"
	"encoding/csv"
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/trace/trace/internal/testenv"
)

// The tests named TestQuoted... work out the results that the manual quotes from real logs and long studies.

var quoted = flag.Bool("quoted", false, "work out the results that the manual quotes, which takes about ten minutes of CPU")

// A quotingPage is a page of the manual with its lines joined.
type quotingPage struct {
	t          *testing.T
	name, text string
}

func pageQuoting(t *testing.T, name string) quotingPage {
	t.Helper()
	if !*quoted {
		t.Skip("skipped: needs -quoted")
	}
	t.Parallel()
	return quotingPage{t, name, strings.Join(strings.Fields(string(mustRead(t, filepath.Join(testenv.Root(t), "docs", name)))), " ")}
}

func (p quotingPage) says(format string, values ...any) {
	p.t.Helper()
	if want := fmt.Sprintf(format, values...); !strings.Contains(p.text, want) {
		p.t.Errorf("%s does not say: %s", p.name, want)
	}
}

func (p quotingPage) hasRow(cells ...string) {
	p.t.Helper()
	p.says("| %s |", strings.Join(cells, " | "))
}

// A printedTable is what a command printed as CSV, or some rows of that.
type printedTable struct {
	t      *testing.T
	header []string
	rows   [][]string
}

func printedBy(t *testing.T, args ...string) printedTable {
	t.Helper()
	lines, err := csv.NewReader(strings.NewReader(trace(t, append(args, "--format", "csv")...))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return printedTable{t, lines[0], lines[1:]}
}

func (p printedTable) column(name string) int {
	p.t.Helper()
	at := slices.Index(p.header, name)
	if at < 0 {
		p.t.Fatalf("no column %s among %v", name, p.header)
	}
	return at
}

// where keeps the rows that meet conditions such as "load=0.5".
func (p printedTable) where(conditions ...string) printedTable {
	p.t.Helper()
	for _, condition := range conditions {
		name, value, _ := strings.Cut(condition, "=")
		at := p.column(name)
		p.rows = slices.DeleteFunc(slices.Clone(p.rows), func(row []string) bool { return row[at] != value })
	}
	return p
}

func (p printedTable) text(column string) string {
	p.t.Helper()
	if len(p.rows) != 1 {
		p.t.Fatalf("%d rows have a value of %s, want one", len(p.rows), column)
	}
	return p.rows[0][p.column(column)]
}

func (p printedTable) number(column string) float64 {
	p.t.Helper()
	value, err := strconv.ParseFloat(p.text(column), 64)
	if err != nil {
		p.t.Fatalf("%s: %v", column, err)
	}
	return value
}

// interval gives a column's size with its 95% interval. The manual says the sign in words.
func (p printedTable) interval(column string, decimals int) string {
	p.t.Helper()
	return fmt.Sprintf("%.*f ± %.*f", decimals, math.Abs(p.number(column)), decimals, p.number(column+"_ci95"))
}

// sortedBy returns a table for each row, from the lowest value of a column to the highest.
func (p printedTable) sortedBy(column string) (rows []printedTable) {
	for _, row := range p.rows {
		rows = append(rows, printedTable{p.t, p.header, [][]string{row}})
	}
	slices.SortStableFunc(rows, func(a, b printedTable) int { return cmp.Compare(a.number(column), b.number(column)) })
	return rows
}

// grouped writes a number with commas between its thousands.
func grouped(x float64, decimals int) string {
	text := strconv.FormatFloat(x, 'f', decimals, 64)
	whole, _, _ := strings.Cut(text, ".")
	for at := len(whole) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

var archiveLogs = map[string]string{
	"KTH": "KTH-SP2-1996-2", "CTC": "CTC-SP2-1996-3.1-cln", "Curie": "CEA-Curie-2011-2.1-cln", "DAS-2": "DAS2-fs1-2003-1",
	"HPC2N": "HPC2N-2002-2.2-cln", "NASA": "NASA-iPSC-1993-3", "RICC": "RICC-2010-2", "Ross": "Sandia-Ross-2001-1.1-cln",
	"Thunder": "LLNL-Thunder-2007-1.1-cln",
}

func archiveLog(t *testing.T, name string) string {
	return testenv.Shared(t, "data/swf/"+archiveLogs[name]+".swf.gz")
}
