<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
  <siteinfo>
    <sitename>Sample</sitename>
    <dbname>samplewiki</dbname>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="1" case="first-letter">Talk</namespace>
      <namespace key="6" case="first-letter">File</namespace>
      <namespace key="10" case="first-letter">Template</namespace>
      <namespace key="14" case="first-letter">Category</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Horse</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>1001</id>
      <timestamp>2024-01-01T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="822" xml:space="preserve">{{Short description|Large domestic mammal}}
{{Infobox animal
| name = Horse
| image = Bay mare.jpg
| family = [[Equidae]]
}}
The '''horse''' (''Equus caballus'') is a large [[animal]] with hooves, a mane and a long tail. People have kept horses for about 5,000 years.&lt;ref&gt;{{cite book|title=Notes on Livestock|year=1990}}&lt;/ref&gt; A horse can carry a [[rider]] on a [[saddle]], or pull a [[plough]].

[[File:Mare and foal.jpg|thumb|left|240px|A brown horse and her foal in a green [[meadow|field]]]]
== Body ==
A riding horse weighs about {{convert|500|kg|lb}} and stands on four legs. Its coat may be black, brown, grey or white. It eats [[grass]] and hay.

== Gaits ==
* The walk has four beats.
* The trot has two beats.
* The canter has three beats.

== References ==
{{Reflist}}
[[Category:Farm animals]]
[[de:Hauspferd]]</text>
    </revision>
  </page>
  <page>
    <title>Rider</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>1002</id>
      <timestamp>2024-01-02T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="379" xml:space="preserve">A '''rider''' is a person who sits on a [[horse]] or a [[bicycle]] and steers it. A horse rider holds the reins in two hands and keeps both feet in the [[stirrup]]s.

== Training ==
A new rider first learns to sit still in the [[saddle]] while the horse walks. Most riders need two or three years before they can jump a fence.{{citation needed|date=May 2021}}
[[Category:Riding]]</text>
    </revision>
  </page>
  <page>
    <title>Saddle</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>1003</id>
      <timestamp>2024-01-03T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="424" xml:space="preserve">[[File:Leather saddle.jpg|thumb|A brown leather saddle]]
A '''saddle''' is a seat for a [[rider]], strapped to the back of a [[horse]]. It spreads the rider's weight, so that the horse can work for longer.

A saddle is usually made of black or brown [[leather]] over a wooden frame, and weighs from {{convert|5|to|20|kg}}. Two [[stirrup]]s hang from it. The seat of a [[bicycle]] is also called a saddle.
[[Category:Riding]]</text>
    </revision>
  </page>
  <page>
    <title>Stirrup</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>1004</id>
      <timestamp>2024-01-04T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="299" xml:space="preserve">A '''stirrup''' is a ring that hangs from a [[saddle]] and holds the foot of a [[rider]]. Stirrups come in pairs, one on each side of the [[horse]].

Paired stirrups were in use in [[China]] by the 4th&amp;nbsp;century. They made [[cavalry]] much harder to unseat.&lt;ref name="tack" /&gt;
[[Category:Riding]]</text>
    </revision>
  </page>
  <page>
    <title>Cavalry</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>1005</id>
      <timestamp>2024-01-05T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="346" xml:space="preserve">'''Cavalry''' are soldiers who fight on horseback. Each [[rider]] cared for his own [[horse]], and an army on the march needed tons of hay a day.

== History ==
[[Alexander the Great]] led his cavalry from the front. In the [[American Civil War]], both the Union and the Confederacy used cavalry to scout and to raid railways.
[[Category:Armies]]</text>
    </revision>
  </page>
  <page>
    <title>Bicycle</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>1006</id>
      <timestamp>2024-01-06T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="341" xml:space="preserve">A '''bicycle''' is a vehicle with two wheels, one behind the other. The [[rider]] sits on a narrow [[saddle]] and turns two pedals, which drive the back wheel through a chain.

At night a bicycle shows a white lamp in front and a red lamp behind. On a flat road it covers about {{convert|20|km|mi|abbr=on}} in one hour.
[[Category:Vehicles]]</text>
    </revision>
  </page>
  <page>
    <title>Cow</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>1007</id>
      <timestamp>2024-01-07T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="246" xml:space="preserve">A '''cow''' is a farm [[animal]] kept for milk, meat and [[leather]]. Like the [[horse]] and the [[sheep]], it eats [[grass]]. Its stomach has four chambers.

Many dairy cows are black and white; others are brown or red.
[[Category:Farm animals]]</text>
    </revision>
  </page>
  <page>
    <title>Sheep</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>1008</id>
      <timestamp>2024-01-08T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="253" xml:space="preserve">The '''sheep''' is a farm [[animal]] kept for wool, milk and meat. Most sheep are white, and a few are black or brown. They graze on [[grass]] too short for a [[cow]].

A shepherd often moves the flock with one or two [[dog]]s.
[[Category:Farm animals]]</text>
    </revision>
  </page>
  <page>
    <title>Dog</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>1009</id>
      <timestamp>2024-01-09T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="286" xml:space="preserve">The '''dog''' is an [[animal]] descended from the wolf. It was tamed long before the [[horse]] or the [[cat]]. A dog may be kept as a pet, to guard a house, or to herd [[sheep]] on a farm.

Dogs tell blue from yellow, but confuse red and green.&lt;!-- keep this short --&gt;
[[Category:Pets]]</text>
    </revision>
  </page>
  <page>
    <title>Cat</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>1010</id>
      <timestamp>2024-01-10T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="265" xml:space="preserve">The '''cat''' is a small [[animal]] that hunts mice and birds. Like the [[dog]], it is a common pet. Its fur can be black, white, grey or orange, and its eyes green, yellow or blue.

A cat has five toes on each front paw and four on each back paw.
[[Category:Pets]]</text>
    </revision>
  </page>
  <page>
    <title>Aristotle</title>
    <ns>0</ns>
    <id>11</id>
    <revision>
      <id>1011</id>
      <timestamp>2024-01-11T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="576" xml:space="preserve">{{Infobox philosopher
| name = Aristotle
| birth_date = 384 BC
| school = {{nowrap|[[Peripatetic school]]}}
}}
'''Aristotle''' ({{lang|grc|Ἀριστοτέλης}}; 384–322&amp;nbsp;BC) was a Greek [[Philosophy|philosopher]]. He studied under [[Plato]] at the Academy in [[Athens]] for about twenty years, and later taught [[Alexander the Great]].{{sfn|Notes|1990|p=12}}

== Work ==
Aristotle wrote on [[logic]], ethics, politics and the parts of animals. Unlike Plato, he held that a form exists only in the things that have it.
[[Category:Greek philosophers]]
[[fr:Aristote]]</text>
    </revision>
  </page>
  <page>
    <title>Plato</title>
    <ns>0</ns>
    <id>12</id>
    <revision>
      <id>1012</id>
      <timestamp>2024-01-12T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="425" xml:space="preserve">'''Plato''' ({{circa|428}}&amp;nbsp;– 348&amp;nbsp;BC) was a Greek [[Philosophy|philosopher]] from [[Athens]]. He was a student of [[Socrates]] and the teacher of [[Aristotle]]. His school, the Academy, lasted for some three hundred years.

== Dialogues ==
Plato wrote dialogues, in most of which Socrates asks the questions.
; ''Republic'' : on justice and the ideal city
; ''Phaedo'' : on the soul
[[Category:Greek philosophers]]</text>
    </revision>
  </page>
  <page>
    <title>Socrates</title>
    <ns>0</ns>
    <id>13</id>
    <revision>
      <id>1013</id>
      <timestamp>2024-01-13T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="296" xml:space="preserve">'''Socrates''' was a Greek [[Philosophy|philosopher]] who questioned his fellow citizens in the streets of [[Athens]]. He wrote nothing, and is known mostly through his student [[Plato]].

In 399&amp;nbsp;BC a jury sentenced him to death.&lt;ref&gt;Plato, ''Apology''.&lt;/ref&gt;
[[Category:Greek philosophers]]</text>
    </revision>
  </page>
  <page>
    <title>Philosophy</title>
    <ns>0</ns>
    <id>14</id>
    <revision>
      <id>1014</id>
      <timestamp>2024-01-14T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="362" xml:space="preserve">'''Philosophy''' is the study of knowledge, existence and right conduct by argument. The word is Greek for "love of wisdom".

== Branches ==
# [[Logic]] asks which arguments are valid.
# Ethics asks how to live.
# Metaphysics asks what there is.

Western philosophy owes many of its questions to [[Socrates]], [[Plato]] and [[Aristotle]].
[[Category:Philosophy]]</text>
    </revision>
  </page>
  <page>
    <title>Logic</title>
    <ns>0</ns>
    <id>15</id>
    <revision>
      <id>1015</id>
      <timestamp>2024-01-15T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="359" xml:space="preserve">'''Logic''' is the part of [[philosophy]] and [[mathematics]] that studies valid argument. [[Aristotle]] described the syllogism, in which two premises lead to one conclusion:
: Every [[horse]] is an animal.
: Every animal is mortal.
: So every horse is mortal.

Modern logic writes such steps in symbols, such as &lt;math&gt;p \to q&lt;/math&gt;.
[[Category:Philosophy]]</text>
    </revision>
  </page>
  <page>
    <title>Athens</title>
    <ns>0</ns>
    <id>16</id>
    <revision>
      <id>1016</id>
      <timestamp>2024-01-16T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="364" xml:space="preserve">'''Athens''' ({{lang-el|Αθήνα}}) is the capital and largest city of [[Greece]]. In the 5th&amp;nbsp;century BC it was a democracy, and it fought a long war against Sparta.

[[Socrates]] was born in the city, and both [[Plato]] and [[Aristotle]] founded schools of [[philosophy]] there. The blue and white Greek flag flies over the Acropolis.
[[Category:Capitals]]</text>
    </revision>
  </page>
  <page>
    <title>Abraham Lincoln</title>
    <ns>0</ns>
    <id>17</id>
    <revision>
      <id>1017</id>
      <timestamp>2024-01-17T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="705" xml:space="preserve">{{Infobox officeholder
| name = Abraham Lincoln
| term_start = March 4, 1861
}}
'''Abraham Lincoln''' (February 12, 1809{{snd}}April 15, 1865) was the 16th [[president]] of the [[United States]]. He led the Union through the [[American Civil War|Civil War]] and worked to end [[slavery]].

== Early life ==
Lincoln was born in Kentucky. As a young lawyer in Illinois he rode a [[horse]] from one county court to the next.

== President ==
In 1863 he issued the Emancipation Proclamation and spoke at [[Battle of Gettysburg|Gettysburg]]. He was shot five days after Lee's army surrendered.&lt;ref&gt;{{cite web|url=https://example.org/lincoln|title=A timeline}}&lt;/ref&gt;
[[Category:Presidents of the United States]]</text>
    </revision>
  </page>
  <page>
    <title>American Civil War</title>
    <ns>0</ns>
    <id>18</id>
    <revision>
      <id>1018</id>
      <timestamp>2024-01-18T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="518" xml:space="preserve">The '''American Civil War''' (1861–1865) was a [[civil war]] in the [[United States]], fought over [[slavery]]. Eleven southern states left the Union after [[Abraham Lincoln]] was elected president, and formed the Confederacy.

{| class="wikitable"
|+ The two sides
! Side !! Uniform !! Leading general
|-
| Union || style="background:#ccf" | blue || [[Ulysses S. Grant]]
|-
| Confederacy || grey || [[Robert E. Lee]]
|}

The war lasted four years, and more than {{formatnum:600000}} soldiers died.
[[Category:Wars]]</text>
    </revision>
  </page>
  <page>
    <title>Battle of Gettysburg</title>
    <ns>0</ns>
    <id>19</id>
    <revision>
      <id>1019</id>
      <timestamp>2024-01-19T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="362" xml:space="preserve">The '''Battle of Gettysburg''' was fought in Pennsylvania over three days in July 1863, during the [[American Civil War]]. Union [[cavalry]] held the ridges on the first morning, and the army of [[Robert E. Lee]] withdrew after the third day.

Four months later, President [[Abraham Lincoln]] spoke for about two minutes at the new cemetery.
[[Category:Battles]]</text>
    </revision>
  </page>
  <page>
    <title>Ulysses S. Grant</title>
    <ns>0</ns>
    <id>20</id>
    <revision>
      <id>1020</id>
      <timestamp>2024-01-20T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="343" xml:space="preserve">'''Ulysses S. Grant''' (1822–1885) was a general and the 18th [[president]] of the [[United States]]. In 1864 [[Abraham Lincoln]] gave him command of every Union army in the [[American Civil War|Civil War]].

Grant was a fine [[rider]] from boyhood. His favourite [[horse]] was called Cincinnati.
[[Category:Presidents of the United States]]</text>
    </revision>
  </page>
  <page>
    <title>Civil war</title>
    <ns>0</ns>
    <id>21</id>
    <revision>
      <id>1021</id>
      <timestamp>2024-01-21T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="269" xml:space="preserve">A '''civil war''' is a war between two or more groups in one country. England had a civil war in the 17th century, and Spain from 1936 to 1939.

In the Russian Civil War, the Red Army defeated the White armies.

== See also ==
* [[American Civil War]]
[[Category:Wars]]</text>
    </revision>
  </page>
  <page>
    <title>Colour</title>
    <ns>0</ns>
    <id>22</id>
    <revision>
      <id>1022</id>
      <timestamp>2024-01-22T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="326" xml:space="preserve">'''Colour''' is how the eye tells one kind of [[light]] from another. A screen mixes red, green and blue light; all three together look white, and none looks black.

{| class="wikitable"
! Paint !! Mixed with !! Gives
|-
| red || yellow || orange
|-
| blue || yellow || green
|-
| red || blue || purple
|}
[[Category:Colours]]</text>
    </revision>
  </page>
  <page>
    <title>Rainbow</title>
    <ns>0</ns>
    <id>23</id>
    <revision>
      <id>1023</id>
      <timestamp>2024-01-23T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="411" xml:space="preserve">[[File:Double rainbow.jpg|thumb|upright=1.2|alt=Two arcs over a hill|A rainbow after a storm]]
A '''rainbow''' is an arc of [[colour]] that appears when sunlight passes through drops of rain. Newton named seven colours in it: red, orange, yellow, green, blue, indigo and violet.

Red [[light]] is on the outside of the arc and violet on the inside. [[Aristotle]] counted only three colours.
[[Category:Colours]]</text>
    </revision>
  </page>
  <page>
    <title>Traffic light</title>
    <ns>0</ns>
    <id>24</id>
    <revision>
      <id>1024</id>
      <timestamp>2024-01-24T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="240" xml:space="preserve">A '''traffic light''' controls a road junction with lamps of three [[colour]]s. Red means stop, yellow warns of a change, and green means go.

A car or a [[bicycle]] must wait behind the white line while the light is red.
[[Category:Roads]]</text>
    </revision>
  </page>
  <page>
    <title>Number</title>
    <ns>0</ns>
    <id>25</id>
    <revision>
      <id>1025</id>
      <timestamp>2024-01-25T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="293" xml:space="preserve">A '''number''' is used to count or to measure. Children first learn one, two, three, four and five on the fingers of one hand, and then six, seven, eight, nine and ten.

In [[mathematics]], zero and the fractions are numbers too, and so is {{pi}}, which is about 3.14.
[[Category:Mathematics]]</text>
    </revision>
  </page>
  <page>
    <title>Prime number</title>
    <ns>0</ns>
    <id>26</id>
    <revision>
      <id>1026</id>
      <timestamp>2024-01-26T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="388" xml:space="preserve">A '''prime number''' is a whole [[number]] greater than one that only one and itself divide. The first four are two, three, five and seven. Six is not prime, since it is two times three; nor are four, eight, nine and ten.

The Greek mathematician Euclid proved that there is no largest prime.

== External links ==
* [https://example.org/primes A table of primes]
[[Category:Mathematics]]</text>
    </revision>
  </page>
  <page>
    <title>Lincoln</title>
    <ns>0</ns>
    <id>27</id>
    <redirect title="Abraham Lincoln" />
    <revision>
      <id>1027</id>
      <timestamp>2024-01-27T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="29" xml:space="preserve">#REDIRECT [[Abraham Lincoln]]</text>
    </revision>
  </page>
  <page>
    <title>Talk:Horse</title>
    <ns>1</ns>
    <id>28</id>
    <revision>
      <id>1028</id>
      <timestamp>2024-01-28T12:00:00Z</timestamp>
      <contributor deleted="deleted" />
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="71" xml:space="preserve">== Ponies ==
Should ponies have a section here, or a page of their own?</text>
    </revision>
  </page>
</mediawiki>
