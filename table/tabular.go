package table

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trace/trace/internal/lazy"
)

// writeFitted lets LaTeX measure a tabular that may be wider than the text. It is shrunk to fit if
// the document has graphicx, and else stands out equally on both sides.
func writeFitted(w io.Writer, p panel) {
	if paper.widthOf(p) <= paper.width || slices.ContainsFunc(p, isProse) {
		writeTabular(w, p)
		return
	}
	fmt.Fprintln(w, `\sbox0{%`)
	writeTabular(w, p)
	fmt.Fprintln(w, `\unskip}\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi`)
	fmt.Fprintln(w, `\makebox[\linewidth]{\usebox0}`)
}

func writeTabular(w io.Writer, p panel) {
	excess := paper.widthOf(p) - paper.width
	alignment := each(p, func(s strip) string {
		switch {
		case s.flushRight:
			return "r"
		case excess > 0 && isProse(s):
			return fmt.Sprintf(`p{%.2f\linewidth}`, float64(max(s.width()-excess, 20))/float64(paper.width))
		}
		return "l"
	})
	fmt.Fprintf(w, "\\begin{tabular}{@{}%s@{}}\n\\toprule\n", strings.Join(alignment, ""))
	writeSpanners(w, p)
	p, headerRows := unfolded(p)
	for i, row := range p.padded(latexCell) {
		fmt.Fprintf(w, "%s \\\\\n", strings.Join(row, " & "))
		if i == headerRows-1 {
			fmt.Fprintln(w, `\midrule`)
		}
	}
	fmt.Fprint(w, "\\bottomrule\n\\end{tabular}\n")
}

// writeSpanners names each measure of a pivot once, above a rule over its columns.
func writeSpanners(w io.Writer, p panel) {
	var cells, rules []string
	for from, to := 0, 0; from < len(p); from = to {
		spanner := p[from].spanner
		to = from + 1
		if spanner == "" {
			cells = append(cells, "")
			continue
		}
		for to < len(p) && p[to].spanner == spanner {
			to++
		}
		trimmed := "lr"
		if to == len(p) {
			trimmed = "l"
		}
		cells = append(cells, fmt.Sprintf(`\multicolumn{%d}{c}{%s}`, to-from, escapeLaTeX(spanner)))
		rules = append(rules, fmt.Sprintf(`\cmidrule(%s){%d-%d}`, trimmed, from+1, to))
	}
	if len(rules) > 0 {
		fmt.Fprintf(w, "%s \\\\\n%s\n", strings.Join(cells, " & "), strings.Join(rules, ""))
	}
}

// unfolded gives the upper lines of folded headings a row of their own.
func unfolded(p panel) (_ panel, headerRows int) {
	if !slices.ContainsFunc(p.row(0), func(c cell) bool { return strings.Contains(c.text, "\n") }) {
		return p, 1
	}
	return each(p, func(s strip) strip {
		above, below, folded := strings.Cut(s.cells[0].text, "\n")
		if !folded {
			above, below = "", above
		}
		s.cells = append([]cell{{text: above}, {text: below}}, s.cells[1:]...)
		return s
	}), 2
}

var (
	exponent     = lazy.Regexp(`e\+?(-?)0*([0-9]+)`)
	latexDaggers = strings.NewReplacer("†", `\dagger`, "‡", `\ddagger`)
)

func latexCell(c cell) string {
	text := escapeLaTeX(c.trueMinus())
	switch {
	case c.text == unknown:
		text = "--"
	case c.number:
		text = exponent().ReplaceAllString(strings.ReplaceAll(text, "inf", `$\infty$`), `$$\times10^{$1$2}$$`)
	case strings.HasPrefix(text, "("): // booktabs' rules look ahead for one
		text = "{}" + text
	}
	if c.best && strings.Contains(text, "$") {
		text = `\boldmath` + text
	}
	if c.best {
		text = `\textbf{` + text + `}`
	}
	if c.marks == "" {
		return text
	}
	marks := "$^{" + latexDaggers.Replace(c.marks) + "}$"
	if c.number { // the digits stay in line
		marks = `\rlap{` + marks + `}`
	}
	return text + marks
}
