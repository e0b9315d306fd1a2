# The storefront example is this company's shop.
name: Tidewater Supply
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
    subjects: [Tracking has not updated, Parcel shows the wrong depot, No arrival estimate]
    body: The shipment's page has shown the same position for three days.
    fix: The carrier's feed was delayed. Tracking is current again.
  - team: billing
    tags: [invoice, refund]
    subjects: [Charged for express delivery, Pallet surcharge looks wrong, Refund for a cancelled order]
    body: The invoice has a charge that we did not agree to.
    fix: We have refunded the charge.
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
  - {section: technical, title: Why tracking can lag, body: "Freight carriers report a pallet's position once a day, so tracking can lag by two days. A shipment that is ten days late counts as lost, and is refunded in full."}
  - {section: billing, title: Dispute a charge, body: "Dispute a charge, or report damaged goods, within 30 days of delivery. A refund goes back to the original payment method."}
  - {section: accounts, title: Documents for customs, body: "Customs needs a commercial invoice, a packing list and a valid EORI number before goods are released."}
  - {section: technical, title: Print shipping labels, body: "Print labels at 4 by 6 inches with scaling turned off, or the barcode may not scan."}
  - {section: accounts, title: Reset a password, body: "An account owner can send a password reset link from the Team page."}
  - {section: billing, title: Peak season surcharges, draft: true, body: "A surcharge applies to pallets that ship between October and December."}
