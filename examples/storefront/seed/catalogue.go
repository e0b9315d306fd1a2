package seed

import "github.com/agentkit/agentkit/examples/storefront/models"

var staff = []models.Staff{
	{Login: "carol", Role: models.Manager},
	{Login: "dave", Role: models.Support},
	{Login: "greta", Role: models.Support},
	{Login: "ines", Role: models.Packer, WarehouseID: 1},
}

var warehouses = []models.Warehouse{{City: "Rotterdam", Country: "NL"}, {City: "Leeds", Country: "GB"}, {City: "Valencia", Country: "ES"}}

// Those with a helpdesk id are Tidewater Supply's customers in the helpdesk example.
var customers = []struct {
	name, country, tier string
	helpdesk            uint
}{
	{"Ironbark Furniture", "GB", "gold", 19},
	{"Taunus Werkzeug", "DE", "gold", 24},
	{"Bodega Miralrío", "ES", "gold", 20},
	{"Halden Cycles", "NO", "silver", 21},
	{"Polder Bulbs", "NL", "silver", 22},
	{"Foxglove Candles", "GB", "silver", 0},
	{"Librairie du Phare", "FR", "silver", 0},
	{"Bluestem Outfitters", "US", "standard", 25},
	{"Kranich Spielwaren", "DE", "standard", 0},
	{"Torrefazione Salvi", "IT", "standard", 0},
	{"Wexmoor Ceramics", "IE", "standard", 23},
	{"Marram Surf Co", "GB", "standard", 0},
	{"Kaasmakerij Zuid", "NL", "standard", 0},
	{"Aceites Lomabella", "ES", "standard", 0},
	{"Elbufer Vinyl", "DE", "standard", 0},
	{"Savonnerie Claire", "FR", "standard", 0},
}

var products = []struct {
	sku, name, category string
	cents               int64
}{
	{"BOX-M", "Medium shipping boxes, 50", "boxes", 38_50},
	{"TAP-BRN", "Brown packing tape, 36 rolls", "tape", 42_00},
	{"PAD-BUB", "Bubble wrap, 100 m", "padding", 27_90},
	{"BOX-S", "Small shipping boxes, 50", "boxes", 24_75},
	{"LAB-46", "Thermal labels 4 by 6 inches, 1000", "labels", 19_95},
	{"BOX-L", "Large double-wall boxes, 20", "boxes", 46_20},
	{"PAD-PAP", "Recycled paper filler, 10 kg", "padding", 31_40},
	{"TAP-FRG", "Fragile warning tape, 12 rolls", "tape", 18_60},
	{"BOX-WIN", "Six-bottle wine boxes, 25", "boxes", 57_50},
	{"PAD-STR", "Pallet stretch film, 6 rolls", "padding", 64_80},
	{"TAP-PAP", "Gummed paper tape, 12 rolls", "tape", 35_25},
	{"LAB-UP", "This-way-up stickers, 500", "labels", 8_40},
	{"BOX-TUB", "Poster tubes, 40", "boxes", 29_00},
	{"EQP-GUN", "Tape dispenser", "equipment", 12_30},
	{"EQP-SCL", "Parcel scale, 60 kg", "equipment", 118_00},
	{"EQP-PRN", "Thermal label printer", "equipment", 249_00},
	// The last one is discontinued.
	{"PAD-PEA", "Foam packing peanuts, 400 l", "padding", 22_10},
}

var refundNotes = map[string][]string{
	"damaged":    {"Boxes arrived crushed.", "Water damage on the bottom of the pallet.", "The rolls were dented."},
	"wrong_item": {"We sent the wrong size.", "One line was missing from the parcel."},
}
