name: Tidewater Freight
tickets: 110
users:
  - {login: carol, name: Carol Nwosu, role: manager, team: accounts}
  - {login: dave, name: Dave Petrakis, role: agent, team: technical}
  - {login: yusuf, name: Yusuf Demir, role: agent, team: billing}
  - {login: greta, name: Greta Halvorsen, role: agent, team: accounts}
  - {login: ravi, name: Ravi Menon, role: writer, team: technical}
customers:
  - {name: Ironbark Furniture, contact: Owen Tully, country: GB, plan: enterprise, seats: 120}
  - {name: Bodega Miralrío, contact: Carmen Ibarra, country: ES, plan: business, seats: 26}
  - {name: Halden Cycles, contact: Mats Eriksen, country: "NO", plan: business, seats: 33}
  - {name: Polder Bulbs, contact: Femke de Wit, country: NL, plan: team, seats: 15}
  - {name: Wexmoor Ceramics, contact: Ruth Calloway, country: IE, plan: free, seats: 2}
  - {name: Taunus Werkzeug, contact: Klaus Brandt, country: DE, plan: enterprise, seats: 190}
  - {name: Bluestem Outfitters, contact: Jill Navarro, country: US, plan: team, seats: 8}
problems:
  - team: technical
    tags: [tracking, bug]
    subjects: [Tracking has not updated, Container shows the wrong port, No arrival estimate]
    body: The shipment's page has shown the same position for three days.
    fix: The carrier's feed was delayed. Tracking is current again.
  - team: billing
    tags: [invoice, refund]
    subjects: [Demurrage charged in error, Fuel surcharge looks wrong, Refund for a cancelled pickup]
    body: The invoice has a charge that we did not agree to.
    fix: We have issued a credit note for the charge.
  - team: accounts
    tags: [customs]
    subjects: [Shipment held at customs, EORI number rejected, Commercial invoice missing]
    body: Our goods cannot be released until the paperwork is corrected.
    fix: We filed the corrected declaration, and the goods are released.
  - team: technical
    tags: [labels]
    subjects: [Labels print too small, Barcode will not scan, Label printer not found]
    body: The warehouse cannot send today's pallets without labels.
    fix: Setting the printer to 4 by 6 inches, without scaling, fixed the labels.
  - team: accounts
    tags: [login]
    subjects: [Add a warehouse user, Password reset for dispatch, Remove a former employee]
    body: Please update who can use our account.
    fix: The account is updated.
articles:
  - {section: technical, title: Why tracking can lag, body: "Ocean carriers report a container's position once a day. Tracking can lag by two days while a vessel is at sea."}
  - {section: billing, title: Dispute a charge, body: "Dispute demurrage or a surcharge within 30 days of the invoice. A refund is issued as a credit note."}
  - {section: accounts, title: Documents for customs, body: "Customs needs a commercial invoice, a packing list and a valid EORI number before goods are released."}
  - {section: technical, title: Print shipping labels, body: "Print labels at 4 by 6 inches with scaling turned off, or the barcode may not scan."}
  - {section: accounts, title: Reset a password, body: "An account owner can send a password reset link from the Team page."}
  - {section: billing, title: Peak season surcharges, draft: true, body: "A surcharge applies to containers that sail between August and October."}
