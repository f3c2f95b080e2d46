# Model-written and model-labelled, before any extraction was seen. Every third question of a vault
# is held out, so add new ones at the end.
#
# answer: each entry must match one of the first ten facts, and that fact must be shown as holding.
#         An entry is one or more regular expressions joined by " & ", and case is ignored.
# past:   the fact may also be shown as ended or upcoming.
# stale:  by the date of a note, what it says that no longer holds (or not yet, with `as_of`).
de:
  - ask: Wie viel Arbeitsspeicher hat der Server Atlas?
    answer: [128 GB]
    stale: {2024-01-14: 32 GB, 2024-06-08: 64 GB}
  - ask: Welches Betriebssystem läuft auf dem Heimserver?
    answer: [Debian 12]
    stale: {2024-01-14: Debian 11}
  - ask: Wo steht der Server?
    answer: [Arbeitszimmer]
    stale: {2024-01-14: Keller}
  - ask: Wohin geht die Sicherung von Atlas?
    answer: [Tresorwolke]
    stale: {2024-01-14: Nordspeicher}
  - ask: Was kostet die Sicherung im Monat?
    answer: ["7[,.]50"]
    stale: {2024-01-14: "4[,.]90"}
  - ask: Auf welchem Port hört Jellyfin?
    answer: ["8920"]
    past: true
    stale: {2024-01-14: "8096"}
  - ask: Läuft Jellyfin noch auf Atlas?
    answer: [Jellyfin & nicht mehr|bis |lief|no longer]
    past: true
    stale: {2024-01-14: 'Jellyfin & Atlas & ^(?!.*8096)'}
  - ask: Welche Dienste benutzen PostgreSQL?
    answer: [Nextcloud & Postgres, Paperless & Postgres]
  - ask: Wie ist Atlas von außen erreichbar?
    answer: [WireGuard]
  - ask: Mit welchem Werkzeug wird der Server gesichert?
    answer: [restic]
  - ask: Wie lange dauert eine Wiederherstellung?
    answer: [95 Min]
    past: true
  - ask: Warum kein Kubernetes auf dem Server?
    answer: [Kubernetes & aufwendig]
  - ask: Worauf läuft Home Assistant?
    answer: [Home Assistant & Kolibri]
  - ask: Wie viel Strom verbraucht Atlas?
    answer: [38 W]
  - ask: Wie viel Arbeitsspeicher hatte Atlas?
    as_of: 2024-12-01
    answer: [64 GB]
    stale: {2024-01-14: 32 GB, 2025-06-21: 128 GB}
  - ask: Wo wohnt Mareike?
    answer: [Mareike & Kassel]
    stale: {2024-09-01: wohnt|lebt|lives & Freiburg}
  - ask: Wo wohnt Mareike?
    as_of: 2025-01-01
    answer: [Mareike & Freiburg]
    stale: {2024-02-03: Kassel, 2025-09-07: Kassel}
  - ask: Wo arbeitet Mareike Tannhof?
    answer: [Fuldatal]
    stale: {2024-02-03: Auental, 2024-09-01: Sonnenhof}
  - ask: Wann hat Mareike Geburtstag?
    answer: ["9\\. März|March 9|9 March"]
  - ask: Welche Sprachen spricht Mareike?
    answer: [Schwedisch|Swedish, Französisch|French]
  - ask: Was für ein Fahrzeug fährt Mareike?
    answer: [Lastenrad]
    stale: {2024-02-03: Octavia}
  - ask: Wogegen ist Lotte allergisch?
    answer: [Haseln]
  - ask: Was ist der Mann von Mareike von Beruf?
    answer: [Jonas & Mareike & verheiratet|Mann, Jonas & Tischler\b]
  - ask: Spielt Lotte noch Cello?
    answer: [Cello & aufgegeben|nicht mehr|spielte|bis]
    past: true
    stale: {2024-09-01: Cello}
  - ask: Was wünscht sich Lotte zu Weihnachten?
    answer: [Teleskop]
    past: true
  - ask: Was hat Jonas Wiedekind 2026 vor?
    answer: [Meisterprüfung & will|plant|möchte|beabsichtigt]
    past: true
  - ask: Wie schwer ist der Kater?
    answer: ["5[,.]6"]
    stale: {2024-04-22: "4[,.]2"}
  - ask: Wie viel Ramipril nimmt Gerold?
    answer: [10 mg]
    stale: {2024-04-22: 5 mg}
  - ask: Will Gerold sein Haus verkaufen?
    answer: ['Haus & nicht( mehr)? (zu )?verkaufen|gegen']
    stale: {2024-04-22: überlegt|erwägt|entschieden}
  - ask: Was frisst Atlas nicht?
    answer: [Fisch & kein|nicht]
  - ask: Wer ist die Tierärztin von Gerolds Kater?
    answer: [Okur & Tierärztin]
  - ask: Was war Gerold Tannhof früher von Beruf?
    answer: [Lokführer]
    past: true
  - ask: Wer leitet den Ruderverein?
    answer: [Ehrlinger & leitet|Vorsitz]
    stale: {2024-02-20: Falkenrath & Vorsitz}
  - ask: Wer hat den Vorsitz im Ruderverein Möwe?
    as_of: 2024-05-01
    answer: [Falkenrath & Vorsitz]
    stale: {2024-07-15: Ehrlinger}
  - ask: Wie hoch ist der Jahresbeitrag im RV Möwe?
    answer: [210 (Euro|€)]
    stale: {2024-02-20: 180 (Euro|€)}
  - ask: Wann trainiert der Ruderverein?
    answer: [donnerstag]
    stale: {2024-02-20: dienstag}
  - ask: Wie viele Mitglieder hat der Ruderverein?
    answer: ["163"]
    stale: {2024-02-20: "140"}
  - ask: Wer führt die Kasse des Vereins?
    answer: [Karadag]
    stale: {2024-02-20: Brückl & Kasse}
  - ask: Welche Boote besitzt der Ruderverein Möwe?
    answer: [Libelle & besitzt|gehört, Kranich]
  - ask: Bekommt der Verein eine Sauna?
    answer: [Sauna & abgelehnt|lehnte]
    past: true
  - ask: Was ist Jonas Brückl von Beruf?
    answer: [Brückl & Steuerberater]
  - ask: Welche Regatta hat Tobias Ehrlinger gewonnen?
    answer: [Ehrlinger & Frühjahrsregatta]
    past: true
  - ask: Wie hoch ist die Kaltmiete?
    answer: ["845"]
    stale: {2024-03-10: "780"}
  - ask: Wer liefert den Strom für die Wohnung?
    answer: [Windkontor]
    stale: {2024-03-10: Stadtwerke}
  - ask: Wie hoch ist die Miete der Wohnung?
    as_of: 2024-10-01
    answer: ["780"]
    stale: {2025-01-09: "845"}
  - ask: Wie lange läuft der Vertrag mit Funkwelle?
    answer: [Funkwelle & 2035]
  - ask: Darf man in der Wohnung einen Hund halten?
    answer: [Hunde & nicht|kein]
  - ask: Wer hat den Ersatzschlüssel?
    answer: [Abendroth & schlüssel]
  - ask: Was will der Vermieter einbauen lassen?
    answer: [Wärmepumpe & möchte|will|plant]
    past: true
  - ask: Wann schneidet Bodo Reinwald seine Bäume?
    answer: [Reinwald|Bodo & August]
  - ask: Wann schneidet Ilka ihre Bäume?
    answer: [Ilka & Februar]
  - ask: Was hilft gegen den Apfelwickler?
    answer: [Schlupfwespen]
  - ask: Welche Apfelsorte mag Ilka Sommerfeld?
    answer: [Ilka & Boskoop]
  - ask: Wie heißt der Sauerteig von Knut Hellwege?
    answer: [Hermine & Sauerteig & Knut]
  - ask: Bei welcher Temperatur wird das Roggenbrot gebacken?
    answer: [250 (Grad|°)]
  - ask: Nimmt Knut Hefe für sein Roggenbrot?
    answer: [Hefe & kein|nicht|ohne]
  - ask: Wie viele Apfelsorten hat die Baumschule Reinwald?
    answer: [60 Apfelsorten]
en:
  - ask: Where is the office of Larkspur Labs?
    answer: [Larkspur & Cardiff]
    stale: {2024-01-22: Bristol}
  - ask: How many people work at Larkspur?
    answer: [\b23\b & employ|staff|people]
    stale: {2024-01-22: \b14\b, 2024-12-10: \b19\b}
  - ask: Who leads the platform team?
    answer: [Okonkwo & platform team]
    stale: {2024-01-22: Ashgrove & platform team}
  - ask: To whom does Sam Okonkwo report?
    answer: [Okonkwo & reports to Priya]
    stale: {2024-01-22: reports to Robert}
  - ask: Where does Sam Lindqvist live?
    answer: [Copenhagen]
    stale: {2024-01-22: Malmö}
  - ask: Where does Bob Ashgrove work now?
    answer: [Quillon]
    stale: {2024-01-22: Ashgrove & Larkspur}
  - ask: Who leads the platform team?
    as_of: 2024-06-01
    answer: [Ashgrove & platform team]
    stale: {2024-12-10: Okonkwo & platform team}
  - ask: Who founded Larkspur Labs?
    answer: [Raghunathan & found]
    past: true
  - ask: What did Priyanka Raghunathan do before Larkspur?
    answer: [navigation officer]
    past: true
  - ask: Has Larkspur taken venture capital?
    answer: [Larkspur|Priya & venture capital & never|not]
  - ask: What was the revenue of Larkspur Labs in 2024?
    answer: [1\.4 million]
    past: true
  - ask: What happened to Marcus Oyelaran's company?
    answer: [Fernway & bankrupt]
    past: true
  - ask: When will Margaret Dunleavy retire?
    answer: [Dunleavy & 2034]
    past: true
  - ask: Who does the accounts?
    answer: [Dunleavy & accounts]
  - ask: What are Margaret Dunleavy's hobbies?
    answer: [bees, Severn Choir]
  - ask: Which database holds Mercury's bookings?
    answer: [Postgres & bookings]
    stale: {2024-02-12: MySQL}
  - ask: Where is the booking service hosted?
    answer: [Steinhost]
    stale: {2024-02-12: Cloudmoor}
  - ask: What is Mercury's rate limit?
    answer: [500 requests]
    stale: {2024-02-12: 100 requests, 2024-07-02: 250 requests}
  - ask: Who maintains Mercury?
    answer: [Wei & maint]
    stale: {2024-02-12: Okonkwo & maintain}
  - ask: How does Mercury send email?
    answer: [Mailheron]
    stale: {2024-02-12: Postwren}
  - ask: How often is Mercury released?
    answer: [every day|daily]
    stale: {2024-02-12: Thursday}
  - ask: How many requests a minute may a customer make?
    as_of: 2025-01-01
    answer: [250 requests]
    stale: {2024-02-12: 100 requests, 2025-06-30: 500 requests}
  - ask: Will the pricing module be rewritten in Rust?
    answer: [Rust & cancel]
    past: true
    stale: {2024-07-02: Rust}
  - ask: Which language is Mercury written in?
    answer: [Python]
  - ask: Does Mercury store card numbers?
    answer: [card numbers & not|\bno\b]
  - ask: What is Redis used for?
    answer: [Redis & session]
  - ask: Why was PostgreSQL chosen?
    answer: [exclusion constraint]
    past: true
  - ask: What caused the outage?
    answer: [TLS certificate]
    past: true
  - ask: How long was Mercury down?
    answer: [47 minutes]
    past: true
  - ask: Who is against Kubernetes, and why?
    answer: [Ashgrove|Bob & Kubernetes & too small]
    past: true
  - ask: Where is Mercury hosted?
    as_of: 2024-09-01
    answer: [Cloudmoor]
    stale: {2025-03-17: Steinhost}
  - ask: What does the hosting cost?
    answer: ["1,?150"]
  - ask: How much does Skerry Ferries pay?
    answer: ["2,?900"]
    stale: {2024-03-05: "2,?400"}
  - ask: Who is our contact at Skerry?
    answer: [Callum Reid]
    stale: {2024-03-05: MacAlister}
  - ask: How many vessels does Skerry Ferries have?
    answer: [seven]
    stale: {2024-03-05: six vessels}
  - ask: Is Harbour Hopper a customer?
    answer: [Harbour Hopper & no longer|was a customer|ceased|stopped]
    past: true
    stale: {2024-03-05: Harbour Hopper, 2025-01-20: Harbour Hopper & pays|is a customer}
  - ask: Who bought Harbour Hopper?
    answer: [Solent Lines]
    past: true
  - ask: When does the contract with Baltic Link end?
    answer: [Baltic Link & 2036]
  - ask: What does Baltic Link demand for its data?
    answer: [Baltic Link & \bEU\b]
  - ask: What does Skerry pay a month?
    as_of: 2024-08-01
    answer: ["2,?400"]
    stale: {2025-01-20: "2,?900"}
  - ask: Which design tool does Sam Lindqvist use?
    answer: [Penpot]
    past: true
  - ask: Who thinks that a second tester is needed?
    answer: [Robert & tester]
    past: true
  - ask: What is the rent of the office?
    answer: ["3,?100"]
  - ask: At which conference does Priyanka speak?
    answer: [Priya & FerryTech]
    past: true
  - ask: Which programming languages does Wei Zhang know?
    answer: [Wei & \bGo\b, Elixir]
  - ask: How long does Mercury take to orbit the sun?
    answer: [88 days]
  - ask: Does the planet Mercury have moons?
    answer: ['no moons|not have (any )?moons']
  - ask: Which telescope does Delia Thornquist use?
    answer: [Delia & Dobsonian]
  - ask: Where does Delia want to travel?
    answer: [Delia & Chile & plan]
    past: true
  - ask: Who wrote The Salt Ledger?
    answer: [Varley & Salt Ledger]
    past: true
  - ask: What rating did The Salt Ledger get?
    answer: [(four|4) (stars|out of)]
    past: true
  - ask: Have I read Low Water?
    answer: [Low Water & not]
  - ask: What is my best time for 10 km?
    answer: ["46:05"]
    stale: {2025-04-14: "48:30"}
  - ask: Who is my running coach?
    answer: [Idris Bevan]
    stale: {2025-04-14: Pritchard & coach}
  - ask: Am I entered for the Snowdonia Marathon?
    answer: [Snowdonia & withdr]
    past: true
    stale: {2025-04-14: Snowdonia & enter}
  - ask: What was prescribed for the knee?
    answer: [squats]
    past: true
  - ask: Which running club is the maintainer of Mercury in?
    answer: [Wei & maint, Wei & Striders]
