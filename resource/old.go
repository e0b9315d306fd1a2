package resource

// Plain is offer.Plain.
func (f *Field) Plain() bool {
	return !f.List && f.Method == "" && !f.Encoded && f.Kind != Custom && f.Kind != Opaque
}

// Settable is offer.Settable.
func (s *Spec) Settable(a Ability) (names []string) {
	for _, f := range s.Fields {
		if a == Create && f.Creatable || a == Update && f.Updatable {
			names = append(names, f.Name)
		}
	}
	return names
}
