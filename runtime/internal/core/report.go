package core

import "github.com/agentkit/agentkit/internal/percall"

type Report = percall.Report

func (l Limits) Or(o Limits) Limits { return Fill(l, o) }
func (l Limits) OrDefaults() Limits { return WithDefaults(l) }
