"""The text topics of Fake data, by category. A key lists the topics that share a template.

In a template, `{city}` is what that method of Faker gives, `{a|b}` one of the choices, and `#` a digit.
"""

_GENRES = "{Biography|Comic|Crime|Essay|Fantasy|History|Horror|Humor|Mystery|Poetry|Romance|Science fiction|Western}"
_INDUSTRIES = "{Accounting|Airlines|Banking|Construction|Education|Farming|Insurance|Logistics|Mining|Retail|Software}"
_DEPARTMENTS = "{Automotive|Baby|Beauty|Books|Clothing|Computers|Electronics|Garden|Grocery|Health|Sports|Tools|Toys}"
_MATERIALS = "{Aluminum|Bronze|Concrete|Cotton|Granite|Leather|Linen|Paper|Plastic|Rubber|Silk|Steel|Wooden|Wool}"
_PRODUCTS = "{Bag|Bench|Bottle|Chair|Clock|Coat|Gloves|Hat|Keyboard|Knife|Lamp|Plate|Shirt|Shoes|Table|Wallet|Watch}"
_CAPITALS = "{Ankara|Berlin|Brasília|Cairo|Canberra|Dakar|Hanoi|Lima|Lisbon|Nairobi|Oslo|Ottawa|Paris|Tokyo}"
_NATIONALITIES = "{Australians|Brazilians|Canadians|Egyptians|Germans|Indians|Italians|Kenyans|Mexicans|Swedes}"
_BLOOD_GROUPS = "{A|B|AB|O}{+|-}"
_SENIORITIES = "{Associate|Chief|Junior|Lead|Principal|Regional|Senior}"
_POSITIONS = "{Administrator|Analyst|Architect|Assistant|Consultant|Designer|Director|Engineer|Manager|Planner}"
# Faker knows no films, games or myths, so their people, places and sayings are invented.
_FICTION = """ancient aquaTeenHungerForce backToTheFuture buffy chuckNorris dragonBall dune elderScrolls friends
    gameOfThrones harryPotter hitchhikersGuideToTheGalaxy hobbit howIMetYourMother leagueOfLegends lebowski
    lordOfTheRings matz overwatch pokemon princessBride rickAndMorty robin shakespeare starTrek starWars superhero
    twinPeaks witcher yoda zelda"""
_INVENTED = {
    "actor character characters celebrities champion villain": "{name}",
    "god hero name primordial titan": "{first_name}",
    "house": "{last_name}",
    "city location planet region": "{city}",
    "fact quote quotes saying asYouLikeItQuote hamletQuote kingRichardIIIQuote romeoAndJulietQuote": "{sentence}",
}
TEMPLATES = {
    **dict.fromkeys(_FICTION.split(), _INVENTED),
    "name": {
        "name fullName": "{name}",
        "nameWithMiddle": "{first_name} {last_name} {last_name}",
        "firstName": "{first_name}",
        "femaleFirstName": "{first_name_female}",
        "maleFirstName": "{first_name_male}",
        "lastName": "{last_name}",
        "prefix": "{prefix}",
        "suffix": "{suffix}",
        "title": "{job}",
        "username": "{user_name}",
        "bloodGroup": _BLOOD_GROUPS,
    },
    "address": {
        "city cityName": "{city}",
        "cityPrefix": "{city_prefix}",
        "citySuffix": "{city_suffix}",
        "country": "{country}",
        "countryCode": "{country_code}",
        "state": "{administrative_unit}",
        "stateAbbr": "{state_abbr}",
        "zipCode postcode": "{postcode}",
        "zipCodePlus4": "#####-####",
        "streetName": "{street_name}",
        "streetAddress": "{street_address}",
        "streetSuffix": "{street_suffix}",
        "streetAddressNumber buildingNumber": "{building_number}",
        "secondaryAddress": "{secondary_address}",
        "fullAddress": "{street_address}, {city} {postcode}",
        "mailBox": "PO Box ####",
        "latitude": "{latitude}",
        "longitude": "{longitude}",
        "latLon": "{latitude},{longitude}",
        "lonLat": "{longitude},{latitude}",
        "timeZone": "{timezone}",
        "firstName": "{first_name}",
        "lastName": "{last_name}",
    },
    "phoneNumber": {
        "phoneNumber cellPhone phoneNumberNational": "{phone_number}",
        "phoneNumberInternational cellPhoneInternational": "{country_calling_code} ### ### ####",
        "extension subscriberNumber": "####",
    },
    "internet": {
        "emailAddress": "{free_email}",
        "safeEmailAddress": "{safe_email}",
        "username": "{user_name}",
        "password": "{password}",
        "domainName webdomain": "{domain_name}",
        "domainWord": "{domain_word}",
        "domainSuffix": "{tld}",
        "url": "{url}",
        "image avatar": "{image_url}",
        "slug": "{slug}",
        "ipV4Address": "{ipv4}",
        "privateIpV4Address": "{ipv4_private}",
        "publicIpV4Address": "{ipv4_public}",
        "ipV6Address": "{ipv6}",
        "macAddress": "{mac_address}",
        "uuid uuidv4": "{uuid4}",
        "userAgent userAgentAny": "{user_agent}",
        "httpMethod": "{http_method}",
    },
    "credentials": {"username": "{user_name}", "password": "{password}"},
    "avatar": {"image": "{image_url}"},
    "company": {
        "name": "{company}",
        "suffix": "{company_suffix}",
        "industry": _INDUSTRIES,
        "profession": "{job}",
        "buzzword bs": "{bs}",
        "catchPhrase": "{catch_phrase}",
        "url": "www.{domain_name}",
        "logo": "{image_url}",
    },
    "job": {
        "title": "{job}",
        "field": _INDUSTRIES,
        "seniority": _SENIORITIES,
        "position": _POSITIONS,
        "keySkills": "{Communication|Leadership|Networking|Organisation|Problem solving|Teamwork}",
    },
    "business": {
        "creditCardNumber": "{credit_card_number}",
        "creditCardType": "{credit_card_provider}",
        "creditCardExpiry": "{future_date}",
        "securityCode": "###",
    },
    "finance": {"creditCard": "{credit_card_number}", "iban": "{iban}", "bic": "{swift}", "usRoutingNumber": "{aba}"},
    "commerce": {
        "department": _DEPARTMENTS,
        "material": _MATERIALS,
        "productName": f"{{Compact|Durable|Elegant|Light|Practical|Rustic|Sleek|Small}} {_MATERIALS} {_PRODUCTS}",
        "price": "{1|2|3|4|5|6|7|8|9}#.##",
        "color": "{safe_color_name}",
        "brand vendor": "{company}",
        "promotionCode": "{Deal|Promo|Sale|Savings}######",
    },
    "currency": {"name": "{currency_name}", "code": "{currency_code}"},
    "money": {"currency": "{currency_name}", "currencyCode": "{currency_code}", "currencySymbol": "{currency_symbol}"},
    "country": {
        "name": "{country}",
        "capital": _CAPITALS,
        "countryCode2": "{country_code}",
        "currency": "{currency_name}",
        "currencyCode": "{currency_code}",
    },
    "nation": {
        "capitalCity": _CAPITALS,
        "nationality": _NATIONALITIES,
        "language": "{language_name}",
        "isoLanguage": "{language_code}",
        "isoCountry": "{country_code}",
    },
    "book": {
        "author": "{name}",
        "publisher": "{last_name} {Books|House|Press|Publishing}",
        "title": "{catch_phrase}",
        "genre": _GENRES,
    },
    "color": {"name": "{safe_color_name}", "hex": "{hex_color}"},
    "code": {
        "isbn10": "{isbn10}",
        "isbn13": "{isbn13}",
        "ean8 gtin8": "{ean8}",
        "ean13 gtin13": "{ean13}",
        "imei": "#" * 15,
    },
    "idNumber": {"valid ssnValid": "{ssn}"},
    "cpf": {"valid": "{cpf}"},
    "cnpj": {"valid": "{cnpj}"},
    "passport": {"valid": "{passport_number}"},
    "bloodtype": {"bloodGroup": _BLOOD_GROUPS},
    "vehicle": {
        "make manufacturer": "{Audi|BMW|Fiat|Ford|Honda|Hyundai|Kia|Mazda|Peugeot|Renault|Toyota|Volkswagen|Volvo}",
        "color": "{safe_color_name}",
        "fuelType": "{Diesel|Electric|Ethanol|Gasoline|Hybrid}",
        "transmission": "{Automatic|Manual}",
        "licensePlate": "{license_plate}",
        "vin": "{vin}",
    },
    "subscription": {
        "plans": "{Basic|Business|Free|Gold|Platinum|Premium|Standard|Student}",
        "statuses": "{Active|Blocked|Idle|Pending}",
        "paymentMethods": "{Bank transfer|Cash|Cheque|Credit card|Debit card}",
        "subscriptionTerms": "{Annual|Daily|Lifetime|Monthly|Quarterly|Weekly}",
    },
    "file": {"fileName": "{file_name}", "extension": "{file_extension}", "mimeType": "{mime_type}"},
    "hashing": {"md5": "{md5}", "sha1": "{sha1}", "sha256": "{sha256}"},
    "demographic": {
        "educationalAttainment": "{No schooling|High school diploma|Bachelor's degree|Master's degree|Doctorate}",
        "race": "{Asian|Black or African American|Other Race|Two or More Races|White}",
        "sex": "{Female|Male}",
        "maritalStatus": "{Divorced|Married|Never married|Separated|Widowed}",
    },
    "gender": {
        "types": "{Agender|Female|Genderfluid|Male|Non-binary}",
        "binaryTypes": "{Female|Male}",
        "shortBinaryTypes": "{f|m}",
    },
    "university": {"name": "{city} {College|Institute|University}"},
    "educator": {
        "course": "{Associate Degree|Bachelor|Master} of {Arts|Business|Engineering|Law|Medicine|Science}",
        "university": "{city} University",
        "campus": "{city} Campus",
        "secondarySchool": "{city} High School",
    },
    "app": {"name": "{domain_word}", "author": "{name}", "version": "#.#.#"},
    "artist": {"name": "{last_name}"},
    "funnyName": {"name": "{name}"},
    "team": {
        "name": "{city} {Bears|Eagles|Foxes|Lions|Wolves}",
        "sport": "{baseball|basketball|football|hockey|rugby}",
    },
    "animal": {"name": "{ant|bear|cat|deer|eagle|fox|goat|horse|lion|mouse|otter|rabbit|shark|tiger|wolf|zebra}"},
    "food": {
        "fruit": "{Apple|Banana|Cherry|Fig|Grape|Lemon|Mango|Orange|Peach|Pear|Plum}",
        "vegetable": "{Beans|Broccoli|Cabbage|Carrot|Leek|Lettuce|Onion|Peas|Potato|Spinach}",
        "ingredient": "{Butter|Cheese|Eggs|Flour|Garlic|Honey|Milk|Olive oil|Rice|Sugar}",
        "spice": "{Cardamom|Cinnamon|Cloves|Cumin|Ginger|Nutmeg|Paprika|Pepper|Saffron}",
        "dish": "{Curry|Goulash|Lasagne|Paella|Pizza|Ramen|Risotto|Sushi|Tacos}",
    },
    "beer": {
        "name": "{last_name} {Ale|IPA|Lager|Porter|Stout}",
        "style": "{Bock|India Pale Ale|Light Lager|Pilsner|Porter|Sour Ale|Stout|Wheat Beer}",
    },
    "cat": {"name": "{first_name}", "breed": "{Bengal|Birman|Maine Coon|Persian|Ragdoll|Siamese|Sphynx}"},
    "dog": {"name": "{first_name}", "breed": "{Akita|Beagle|Boxer|Collie|Dachshund|Husky|Labrador|Poodle|Pug}"},
    "music": {
        "genre": "{Blues|Classical|Country|Electronic|Folk|Funk|Jazz|Latin|Pop|Rap|Reggae|Rock|Soul}",
        "instrument": "{Cello|Clarinet|Drums|Flute|Guitar|Harp|Oboe|Organ|Piano|Saxophone|Trumpet|Violin}",
    },
    "space": {"planet": "{Earth|Jupiter|Mars|Mercury|Neptune|Saturn|Uranus|Venus}"},
    "stock": {"nsdqSymbol nyseSymbol": "{random_uppercase_letter}" * 4},
    "programmingLanguage": {"name": "{Ada|C|COBOL|Fortran|Go|Haskell|Java|Lisp|Python|Ruby|Rust|SQL}"},
    "weather": {
        "temperatureCelsius": "{-|}{1|2|3}#°C",
        "description": "{Clear|Cloudy|Fog|Hail|Rain|Showers|Snow|Sunny|Thunderstorms}",
    },
    "lorem": {"word": "{word}", "character": "{random_lowercase_letter}"},
    "number": {"digit": "#"},
}
